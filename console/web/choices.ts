import { useSearchParams } from "wouter";

type Change = (values: Record<string, string | number>, options?: { replace: boolean }) => void;

/** A page's choices live in its address, so that a link or the back button brings them back. */
export function useChoices(): [Record<string, string | undefined>, Change] {
  const [params, setParams] = useSearchParams();
  const choices = Object.fromEntries(params);
  const change: Change = (values, options = { replace: true }) => {
    const kept = Object.entries({ ...choices, ...values }).filter(([, value]) => value);
    setParams(new URLSearchParams(kept.map(([key, value]) => [key, String(value)])), options);
  };
  return [choices, change];
}
