// Google's REST transport, read from the protos that its clients ship.
import { createRequire } from "node:module";
import path from "node:path";
import { fromProto3JSON, toProto3JSON } from "proto3-json-serializer";
import protobuf from "protobufjs";
import { json, urlOf } from "../tools/http.js";

const require = createRequire(import.meta.url);
const CODES = { INVALID_ARGUMENT: 400, NOT_FOUND: 404, UNIMPLEMENTED: 501 };

class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function check(holds, message) {
  if (!holds) throw new ApiError("INVALID_ARGUMENT", message);
}

export function found(value, name) {
  if (value === undefined) throw new ApiError("NOT_FOUND", `Resource '${name}' was not found`);
  return value;
}

const folderOf = (client) => path.join(require.resolve(client), "../../protos");

export function protosOf(client) {
  return protobuf.Root.fromJSON(require(path.join(folderOf(client), "protos.json"))).resolveAll();
}

/** For an API that a client ships as source, but leaves out of its protos.json. */
export function protoSource(client, file) {
  const root = new protobuf.Root();
  root.resolvePath = (_, name) => path.join(folderOf(name === file ? client : "google-gax"), name);
  return root.loadSync(file).resolveAll();
}

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isText = (value, pattern = /^/) => typeof value === "string" && pattern.test(value);

/** The serializer skips unknown fields and converts wrong types, where Google refuses both. */
function verify(type, value, where) {
  const expect = (holds) => check(holds, `Invalid value at '${where}': ${JSON.stringify(value)}`);
  if (type === "string" || type === "bytes") return expect(isText(value));
  if (type === "bool") return expect([true, false, "true", "false"].includes(value));
  if (typeof type === "string") {
    const number = type.includes("int") ? /^-?\d+$/ : /^-?[\d.e+-]+$/;
    return expect(typeof value !== "object" && number.test(value));
  }
  if (type instanceof protobuf.Enum) return expect(value in type.values || value in type.valuesById);
  if (type.fullName === ".google.protobuf.Duration") return expect(isText(value, /^\d+(\.\d+)?s$/));
  if (type.fullName === ".google.protobuf.Timestamp") return expect(isText(value, /^\d{4}-.*T.*Z$/));
  expect(isObject(value));
  if (type.fullName === ".google.protobuf.Any") {
    const { "@type": url, ...packed } = value;
    return verify(type.root.lookupType(url.split("/").at(-1)), packed, where);
  }
  for (const [name, given] of Object.entries(value)) {
    const field = type.fieldsArray.find((each) => each.name === name);
    check(field, `Invalid JSON payload received. Unknown name "${name}" at '${where}': Cannot find field.`);
    if (given === null) continue;
    if (field.repeated) check(Array.isArray(given), `'${where}.${name}' must be a list.`);
    if (field.map) check(isObject(given), `'${where}.${name}' must be a map.`);
    for (const each of field.repeated || field.map ? Object.values(given) : [given]) {
      verify(field.resolvedType ?? field.type, each, `${where}.${name}`);
    }
  }
}

/** Takes a message from JSON to the wire format and back. */
function recode(type, value, numericEnums = false) {
  verify(type, value, type.name);
  return toProto3JSON(type.decode(type.encode(fromProto3JSON(type, value)).finish()), { numericEnums });
}

/** Serves an RPC at the address that its proto gives it, or at `rule`. */
export function route(root, rpc, handle, rule) {
  const [, service, verb] = /^(.*)\.(\w+)$/.exec(rpc);
  const method = root.lookupService(service).methods[verb];
  const http = rule ?? method.parsedOptions.find((each) => each["(google.api.http)"])["(google.api.http)"];
  const [, before, field, glob, after] = /^(.*)\{(\w+)=(.*)\}(.*)$/.exec(http.get ?? http.post);
  const pattern = new RegExp(`^${before}(${glob.replaceAll("*", "[^/:]+")})${after}$`);

  return (request) => {
    const { pathname, searchParams } = urlOf(request);
    const match = pattern.exec(pathname);
    if (!match || request.method !== (http.get ? "GET" : "POST")) return undefined;
    const { $alt = "", $prettyPrint: _pretty, ...query } = Object.fromEntries(searchParams);
    const body = JSON.parse(String(request.body) || "{}");
    const fields = http.body === "*" ? body : http.body && { [http.body]: body };
    const given = { ...query, ...fields, [field]: decodeURIComponent(match[1]) };
    // In a query string, an enum's number is text.
    if (/^\d+$/.test(given.view)) given.view = Number(given.view);
    const reply = JSON.parse(JSON.stringify(handle(recode(method.resolvedRequestType, given))));
    return json(200, recode(method.resolvedResponseType, reply, $alt.includes("enum-encoding=int")));
  };
}

export function dispatch(routes, request) {
  try {
    for (const each of routes) {
      const reply = each(request);
      if (reply) return reply;
    }
    throw new ApiError("UNIMPLEMENTED", `The stand-in does not serve ${request.method} ${request.path}`);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const code = CODES[error.status];
    return json(code, { error: { code, message: error.message, status: error.status } });
  }
}
