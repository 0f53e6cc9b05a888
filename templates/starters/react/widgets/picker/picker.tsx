import { useWidgetState } from "create-mcp-app/react";
import type { ReactNode } from "react";
import { navigate, pick, search, type Tool, turnTo, viewOf } from "./contacts.ts";

export function Picker(): ReactNode {
  const state = useWidgetState<Tool>();
  const view = viewOf(state);

  return (
    <>
      <p className="muted" role="status" data-status={state.status}>
        {view.note}
      </p>
      <fieldset
        className="stack"
        hidden={!state.data}
        disabled={view.isLocked}
        onKeyDown={(event) => navigate(event.nativeEvent)}
      >
        <input
          type="search"
          aria-label="Search contacts"
          placeholder="Search contacts"
          value={view.query}
          onChange={(event) => search(event.target.value)}
        />
        <ul>
          {view.contacts.map((contact) => (
            <li key={contact.id}>
              <button
                className="option"
                type="button"
                aria-current={contact.id === view.picked}
                onClick={(click) => pick(contact, click)}
              >
                <span className="avatar" aria-hidden="true">
                  {[...contact.name][0]}
                </span>
                <span className="fill">
                  <span className="one-line">{contact.name}</span>
                  <span className="one-line muted">
                    {contact.team} · {contact.email}
                  </span>
                </span>
              </button>
            </li>
          ))}
        </ul>
        <div className="row">
          <p className="fill muted" role="status">
            {view.range}
          </p>
          <button className="quiet" type="button" disabled={view.page === 0} onClick={() => turnTo(view.page - 1)}>
            Previous
          </button>
          <button className="quiet" type="button" disabled={!view.hasNext} onClick={() => turnTo(view.page + 1)}>
            Next
          </button>
        </div>
      </fieldset>
    </>
  );
}
