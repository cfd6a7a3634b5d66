import { type ReactNode, useEffect, useEffectEvent, useState } from "react";

/** On a deployment every search is a query, so it waits for a pause in the typing. */
const PAUSE_MS = 200;

export function Search({
  label,
  value = "",
  onChange,
}: {
  label: string;
  value?: string | undefined;
  onChange: (text: string) => void;
}): ReactNode {
  const [typed, setTyped] = useState<string>();
  const settle = useEffectEvent((text: string) => {
    onChange(text);
    setTyped(undefined);
  });
  useEffect(() => {
    const timer = typed === undefined ? undefined : setTimeout(() => settle(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed ?? value}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}
