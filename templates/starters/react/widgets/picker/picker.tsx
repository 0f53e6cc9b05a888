import { useWidget, useWidgetState } from "create-mcp-app/react";
import { type ReactNode, useState } from "react";
import { navigate, pick, search, type Tool } from "./contacts.ts";

export function Picker(): ReactNode {
  const widget = useWidget<Tool>();
  const { status, data, message, superseded, viewState } = useWidgetState<Tool>();
  const [query, setQuery] = useState("");
  const [pageNumber, setPageNumber] = useState(0);
  const [note, setNote] = useState("");
  const page = search(data?.contacts ?? [], query, pageNumber);

  function showPage(number: number, text = query): void {
    setPageNumber(number);
    setQuery(text);
    setNote("");
  }

  return (
    <>
      <p className="muted" role="status" data-status={status}>
        {superseded ? "A newer picker is open." : message}
      </p>
      <fieldset
        className="stack"
        hidden={!data}
        disabled={superseded}
        onKeyDown={(event) => navigate(event.nativeEvent)}
      >
        <input
          type="search"
          aria-label="Search contacts"
          placeholder="Search contacts"
          value={query}
          onChange={(event) => showPage(0, event.target.value)}
        />
        <ul>
          {page.contacts.map((contact) => (
            <li key={contact.id}>
              <button
                className="option"
                type="button"
                aria-current={contact.id === viewState.picked}
                onClick={() => pick(widget, contact).then(setNote)}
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
            {note || page.summary}
          </p>
          <button className="quiet" type="button" disabled={pageNumber === 0} onClick={() => showPage(pageNumber - 1)}>
            Previous
          </button>
          <button className="quiet" type="button" disabled={!page.hasNext} onClick={() => showPage(pageNumber + 1)}>
            Next
          </button>
        </div>
      </fieldset>
    </>
  );
}
