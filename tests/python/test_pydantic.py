from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal, Optional, Union

import jsonschema
import pytest
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, field_validator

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
