from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal, Optional, Union

import jsonschema
import pytest
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, HttpUrl, field_validator
from pydantic.fields import FieldInfo

from mcp_runtime.problems import DefinitionError
from mcp_runtime.shapes import MismatchError
from mcp_runtime.signature import Signature
from mcp_runtime.values import to_json


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


class Person(BaseModel):
    model_config = ConfigDict(strict=True)
    title: str = Field(alias="jobTitle", description="What they do.")
    born: date
    pet: Union[Cat, Dog] = Field(discriminator="kind")

    @field_validator("title")
    @classmethod
    def is_not_king(cls, title):
        if title == "king":
            raise ValueError("no kings")
        return title


class Thread(BaseModel):
    at: datetime
    replies: list["Thread"] = []


SENT = {"jobTitle": "cook", "born": "2000-01-02", "pet": {"kind": "dog"}}


def test_a_lone_model_is_flattened_validated_and_returned():
    def hire(person: Person) -> Person: ...

    signature = Signature(hire, "hire")
    assert signature.input["properties"]["jobTitle"] == {"type": "string", "description": "What they do."}
    assert not any(word in str(signature.input) for word in ("$ref", "$defs", "'title'", "discriminator"))
    person = signature.bind(SENT, None)[1]["person"]
    assert (person.born, person.pet) == (date(2000, 1, 2), Dog(kind="dog"))
    assert to_json(person) == SENT
    jsonschema.validate(SENT, signature.output)
    with pytest.raises(MismatchError) as caught:
        signature.bind({**SENT, "jobTitle": "king"}, None)
    assert caught.value.describe() == "jobTitle: Value error, no kings"


def test_a_model_that_holds_itself():
    def read(first: Thread, others: Optional[list[Thread]]) -> Thread: ...

    signature = Signature(read, "read")
    thread = {"at": "2026-01-01T00:00:00Z", "replies": [{"at": "2026-01-02T00:00:00Z"}]}
    jsonschema.validate({"first": thread, "others": [thread]}, signature.input)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"first": thread, "others": [{**thread, "replies": [{}]}]}, signature.input)
    assert signature.bind({"first": thread, "others": [thread]}, None)[1]["others"][0].replies[0].at.day == 2
    # It may be naive, and then is no "date-time".
    assert signature.output["properties"]["at"] == {"type": "string"}


def test_fields_on_plain_parameters():
    def fetch(
        url: HttpUrl,
        tries: Annotated[int, Field(ge=1, description="How often.")] = 3,
        label: str = Field("none", max_length=8),
        out: Annotated[Path, Field(description="Where.")] = Path("a"),
        note: str = Field(description="Why."),
    ): ...

    signature = Signature(fetch, "fetch")
    properties = signature.input["properties"]
    assert properties["tries"] == {"type": "integer", "minimum": 1, "description": "How often.", "default": 3}
    assert properties["label"] == {"type": "string", "maxLength": 8, "default": "none"}
    assert properties["out"] == {"type": "string", "description": "Where.", "default": "a"}
    assert signature.input["required"] == ["url", "note"]
    bound = signature.bind({"url": "https://example.com", "note": ""}, None)[1]
    assert (bound["url"].host, bound["label"], to_json(bound["url"])) == ("example.com", "none", "https://example.com/")


def test_an_alias_is_the_name_that_agents_use():
    def send(
        from_: Annotated[str, Field(alias="from")],
        kind: str = Field("mail", validation_alias=AliasChoices("type", "sort")),
    ):
        """Send.

        Args:
            from_: Who sends it.
        """

    def clash(a: Annotated[str, Field(alias="b")], b: str): ...

    signature = Signature(send, "send")
    assert signature.input["properties"] == {
        "from": {"type": "string", "description": "Who sends it."},
        "type": {"type": "string", "default": "mail"},
    }
    assert (signature.input["required"], signature.description()) == (["from"], "Send.")
    assert signature.bind({"from": "a"}, None)[1] == {"from_": "a", "kind": "mail"}
    assert signature.bind({"from": "a", "type": "fax"}, None)[1] == {"from_": "a", "kind": "fax"}
    with pytest.raises(DefinitionError, match="the same name"):
        Signature(clash, "clash")


def test_a_default_and_a_title_inside_annotated():
    class Query(FieldInfo): ...

    def page(
        size: Annotated[Optional[int], Field(default=20, title="Page size")],
        tags: Annotated[list[str], Field(default_factory=list)],
        start: int = Query(default=1),
    ): ...

    signature = Signature(page, "page")
    assert signature.input["properties"]["size"]["title"] == "Page size"
    assert signature.bind({}, None)[1] == {"size": 20, "tags": [], "start": 1}


def test_a_lone_model_is_described_by_its_docstring():
    class Order(BaseModel):
        """Order a meal.

        Attributes:
            dish: What to eat.
        """

        dish: str

    def order(order: Order): ...

    signature = Signature(order, "order")
    assert signature.description() == "Order a meal."
    assert signature.input["properties"] == {"dish": {"type": "string", "description": "What to eat."}}


def test_an_id_that_may_have_been_rounded_is_refused():
    def find(id: Annotated[int, Field(gt=0)], near: Annotated[float, Field(gt=0)]): ...

    signature = Signature(find, "find")
    assert signature.bind({"id": 18 * 10**17, "near": 1234567890123456800}, None)[1]["id"] == 18 * 10**17
    with pytest.raises(MismatchError, match="may have been rounded"):
        signature.bind({"id": 1234567890123456800, "near": 1}, None)
