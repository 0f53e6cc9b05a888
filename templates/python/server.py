"""The MCP server. It speaks stdio, or HTTP with --http."""

import os
import sys
import time
import unicodedata
from typing import Annotated

from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, Field

from app_server import AppServer
from widget_files import add_widget

mcp = AppServer("my-mcp-app", log_level="WARNING")

# A widget can reach no network until it names the origins here: csp={"connectDomains": ["https://…"]}.
picker = add_widget(mcp, "picker", title="Contact picker", prefersBorder=True)


class Contact(BaseModel):
    id: str
    name: str
    team: str
    email: str


class Contacts(BaseModel):
    filter: str
    contacts: list[Contact]


# Sample data: put your own source here.
SAMPLE_PEOPLE = [
    ("Ada Example", "Engineering"),
    ("Ben Sample", "Design"),
    ("Chloé Example", "Sales"),
    ("Dev Sample", "Engineering"),
    ("Emi Example", "Support"),
    ("Femi Sample", "Finance"),
    ("Gus Example", "Design"),
    ("Hana Sample", "Sales"),
]
SAMPLE_CONTACTS = [
    Contact(id=f"c{number}", name=name, team=team, email=f"contact{number}@example.com")
    for number, (name, team) in enumerate(SAMPLE_PEOPLE, start=1)
]


def fold(text: str) -> str:
    """Without accents or case, so that "chloe" finds Chloé."""
    return "".join(char for char in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(char))


def matches(contact: Contact, query: str) -> bool:
    return all(word in fold(f"{contact.name} {contact.team} {contact.email}") for word in fold(query).split())


@mcp.tool(
    title="Pick contact",
    description="Opens an interactive contact picker widget. Use it when the user has to choose a person. "
    "Their choice arrives as their next message.",
    annotations=ToolAnnotations(
        title="Pick contact",
        readOnlyHint=True,
        destructiveHint=False,
        idempotentHint=True,
        openWorldHint=False,
    ),
    meta={"ui": {"resourceUri": picker}},
)
def pick_contact(
    filter: Annotated[str, Field(description="Words of a name or team, to start the search with")] = "",
) -> Annotated[CallToolResult, Contacts]:
    found = [contact for contact in SAMPLE_CONTACTS if matches(contact, filter)]
    noun = "contact" if len(found) == 1 else "contacts"
    return CallToolResult(
        # For the model, and for hosts that show no widgets.
        content=[TextContent(type="text", text=f"Found {len(found)} {noun}.")],
        # For the widget. It gets everyone, so that the user can change the filter.
        structuredContent=Contacts(filter=filter, contacts=SAMPLE_CONTACTS).model_dump(),
        # Lets open copies of the widget agree on which is the newest.
        _meta={"createdAt": round(time.time() * 1000)},
    )


if __name__ == "__main__":
    if "--http" in sys.argv:
        public_names = os.environ.get("ALLOWED_HOSTS", "").replace(",", " ").split()
        mcp.run_http(
            host=os.environ.get("HOST", "127.0.0.1"),
            port=int(os.environ.get("PORT", "8000")),
            stateless_http=True,
            transport_security=TransportSecuritySettings(allowed_hosts=["127.0.0.1:*", "localhost:*", *public_names]),
        )
    else:
        mcp.run()
