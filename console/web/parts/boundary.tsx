// Keeps a part that cannot be fetched or drawn from taking the rest of the console with it.
import { Component, type ReactNode } from "react";
import { Notice } from "./layout.tsx";

export class Boundary extends Component<{ what: string; children: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override render(): ReactNode {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Notice tone="warn" title={`${this.props.what} could not be shown`}>
        <p>
          {/* A browser does not fetch a module again that has failed once. */}
          <button type="button" onClick={() => location.reload()}>
            Reload the page
          </button>
        </p>
      </Notice>
    );
  }
}
