import { strToU8, zipSync } from "fflate";

const escape = (text) => text.replaceAll(/[&<>"\r]|[^\0-\uffff]/gu, (char) => `&#${char.codePointAt(0)};`);

export const number = (digits) => ({ xml: `><v>${digits}</v>` });
/** Style 1 is a built-in date, 2 a custom date and time, 3 pads to five digits, and 4 only looks like a date. */
export const styled = (style, digits) => ({ xml: ` s="${style}"><v>${digits}</v>` });

/** A workbook of one column, `a`, whose cells are text or `[number, format]`. A format is a code or a built-in id. */
export function formatted(...cells) {
  const formats = cells.map((cell) => (Array.isArray(cell) ? cell[1] : 0));
  const codes = formats.map((code, at) =>
    typeof code === "string" ? `<numFmt numFmtId="${164 + at}" formatCode="${escape(code)}"/>` : "",
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${typeof code === "string" ? 164 + at : code}"/>`);
  const rows = cells.map((cell, at) => [Array.isArray(cell) ? styled(at, cell[0]) : cell]);
  const sheet = `<styleSheet><numFmts>${codes.join("")}</numFmts><cellXfs>${styles.join("")}</cellXfs></styleSheet>`;
  return xlsx({ S: [["a"], ...rows] }, { files: { "xl/styles.xml": sheet } });
}

const STYLES = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="dd/mm/yyyy\\ hh:mm"/>
<numFmt numFmtId="165" formatCode="00000"/><numFmt numFmtId="166" formatCode="[Red]0 &quot;days&quot;"/></numFmts>
<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
<cellXfs>${[0, 14, 164, 165, 166].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`;

/** Sheets by name, as rows of cells: text, a number, `{ xml }` for the rest of a `c` tag, or null. */
export function xlsx(sheets, { settings = "", files, level = 1 } = {}) {
  const strings = [];
  const cell = (value, at, line) => {
    if (value === null) return "";
    const shared = () => ({ xml: ` t="s"><v>${strings.push(value) - 1}</v>` });
    const { xml } = typeof value === "string" ? shared() : typeof value === "number" ? number(value) : value;
    return `<c r="${String.fromCharCode(65 + at)}${line}"${xml}</c>`;
  };
  const row = (cells, index) =>
    `<row r="${index + 1}">${cells.map((value, at) => cell(value, at, index + 1)).join("")}</row>`;
  const link = (kind, name) => `<Relationship Id="${name}" Type="urn:x/${kind}" Target="${name}.xml"/>`;
  const names = Object.keys(sheets);
  const parts = {
    ...Object.fromEntries(
      names.map((name, at) => [
        `xl/s${at}.xml`,
        `<worksheet><sheetData>${sheets[name].map(row).join("")}</sheetData></worksheet>`,
      ]),
    ),
    "xl/workbook.xml": `<workbook>${settings}<sheets>${names.map((name, at) => `<sheet name="${name}" r:id="s${at}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${names.map((_, at) => link("worksheet", `s${at}`)).join("")}${link("styles", "styles")}${link("sharedStrings", "text")}</Relationships>`,
    "xl/text.xml": `<sst>${strings.map((text) => `<si><t>${escape(text)}</t><rPh><t>guide</t></rPh></si>`).join("")}</sst>`,
    "xl/styles.xml": STYLES,
    ...files,
  };
  const entries = Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level, mtime: "2025-06-01" }));
}
