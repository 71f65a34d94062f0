"""The shapes of Block Kit's blocks and views."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bot.demo.slack.charts import PieChart, SeriesChart, Title
from bot.demo.slack.elements import (
    Button,
    Filled,
    Id,
    Image,
    Mrkdwn,
    Number,
    Overflow,
    Plain,
    Select,
    Shape,
    Text,
    TextInput,
    at_most,
)

BY_TYPE = Field(discriminator="type")


class Style(Shape):
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False


class Styled(Shape):
    style: Style | None = None


class Run(Styled):
    type: Literal["text"]
    text: Filled


class Link(Styled):
    type: Literal["link"]
    url: Filled
    text: Filled = ""


class UserMention(Styled):
    type: Literal["user"]
    user_id: Filled


class GroupMention(Styled):
    type: Literal["usergroup"]
    usergroup_id: Filled


class ChannelMention(Styled):
    type: Literal["channel"]
    channel_id: Filled


class Broadcast(Styled):
    type: Literal["broadcast"]
    range: Literal["here", "channel", "everyone"]


class Emoji(Styled):
    type: Literal["emoji"]
    name: Filled
    unicode: Filled = ""


class Date(Styled):
    type: Literal["date"]
    timestamp: int
    format: Filled
    fallback: Filled = ""


Inline = Run | Link | UserMention | GroupMention | ChannelMention | Broadcast | Emoji | Date
Inlines = Annotated[list[Annotated[Inline, BY_TYPE]], Field(min_length=1)]


class Paragraph(Shape):
    type: Literal["rich_text_section"]
    elements: Inlines


class Quote(Shape):
    type: Literal["rich_text_quote"]
    elements: Inlines
    border: Literal[0, 1] = 0


class Preformatted(Shape):
    type: Literal["rich_text_preformatted"]
    elements: Annotated[list[Annotated[Run | Link, BY_TYPE]], Field(min_length=1)]
    border: Literal[0, 1] = 0
    language: Filled = ""


class Items(Shape):
    type: Literal["rich_text_list"]
    style: Literal["bullet", "ordered"]
    elements: Annotated[list[Paragraph], Field(min_length=1)]
    indent: Annotated[int, Field(ge=0, le=8)] = 0
    offset: Annotated[int, Field(ge=0)] = 0
    border: Literal[0, 1] = 0


class Block(Shape):
    block_id: Id = ""


class RichText(Block):
    type: Literal["rich_text"]
    elements: Annotated[
        list[Annotated[Paragraph | Quote | Preformatted | Items, BY_TYPE]], Field(min_length=1)
    ]


class Section(Block):
    type: Literal["section"]
    text: Text | None = None
    fields: list[Annotated[Text, at_most(2000)]] = Field([], min_length=1, max_length=10)
    accessory: Annotated[Button | Overflow | Image | Select, BY_TYPE] | None = None
    expand: bool = False

    @model_validator(mode="after")
    def says_something(self) -> Self:
        if not (self.text or self.fields):
            raise ValueError("must define either text or fields")
        return self


class Header(Block):
    type: Literal["header"]
    text: Annotated[Plain, at_most(150)]


class Context(Block):
    type: Literal["context"]
    elements: Annotated[
        list[Annotated[Plain | Mrkdwn | Image, BY_TYPE]], Field(min_length=1, max_length=10)
    ]


class Actions(Block):
    type: Literal["actions"]
    elements: Annotated[
        list[Annotated[Button | Overflow | Select, BY_TYPE]], Field(min_length=1, max_length=25)
    ]


class Divider(Block):
    type: Literal["divider"]


class Markdown(Block):
    type: Literal["markdown"]
    text: Filled


class ImageBlock(Block, Image):
    title: Annotated[Plain, at_most(2000)] | None = None


class Input(Block):
    type: Literal["input"]
    label: Annotated[Plain, at_most(2000)]
    element: Annotated[TextInput | Select, BY_TYPE]
    hint: Annotated[Plain, at_most(2000)] | None = None
    optional: bool = False
    dispatch_action: bool = False


class RawText(Shape):
    type: Literal["raw_text"]
    text: Filled


class Column(Shape):
    align: Literal["left", "center", "right"] = "left"
    is_wrapped: bool = False


Row = Annotated[list[Annotated[RawText | RichText, BY_TYPE]], Field(min_length=1, max_length=20)]


class Table(Block):
    type: Literal["table"]
    rows: Annotated[list[Row], Field(min_length=1, max_length=100)]
    column_settings: list[Column | None] = Field([], max_length=20)


class RawNumber(Shape):
    type: Literal["raw_number"]
    value: Number
    text: Filled


class ActionCell(Shape):
    type: Literal["action_cell"]
    element: Button
    fallback: Annotated[RawText | RawNumber, BY_TYPE] | None = None


DataCell = Annotated[RawText | RawNumber | RichText | ActionCell, BY_TYPE]
DataRow = Annotated[list[DataCell], Field(min_length=1, max_length=20)]


class DataTable(Block):
    type: Literal["data_table"]
    caption: Filled
    rows: Annotated[list[DataRow], Field(min_length=2, max_length=201)]
    page_size: Annotated[int, Field(ge=1, le=100)] = 5
    row_header_column_index: Annotated[int, Field(ge=0)] = 0

    @model_validator(mode="after")
    def has_a_valid_header(self) -> Self:
        if any(isinstance(cell, RichText) for cell in self.rows[0]):
            raise ValueError("the header row cannot contain rich_text cells")
        if self.row_header_column_index >= len(self.rows[0]):
            raise ValueError("row_header_column_index must be the index of a column")
        return self


class DataVisualization(Block):
    type: Literal["data_visualization"]
    title: Title
    chart: Annotated[PieChart | SeriesChart, BY_TYPE]


Anywhere = Section | Header | Context | Actions | Divider | RichText | ImageBlock | Input
InMessages = Anywhere | Markdown | Table | DataTable | DataVisualization


class Message(Shape):
    blocks: Annotated[list[Annotated[InMessages, BY_TYPE]], Field(max_length=50)]


class View(Shape):
    blocks: Annotated[list[Annotated[Anywhere, BY_TYPE]], Field(max_length=100)]
    private_metadata: Annotated[str, Field(max_length=3000)] = ""
    callback_id: Annotated[str, Field(max_length=255)] = ""
    external_id: Annotated[str, Field(max_length=255)] = ""


class Home(View):
    type: Literal["home"]


class Modal(View):
    type: Literal["modal"]
    title: Annotated[Plain, at_most(24)]
    submit: Annotated[Plain, at_most(24)] | None = None
    close: Annotated[Plain, at_most(24)] | None = None
    clear_on_close: bool = False
    notify_on_close: bool = False

    @model_validator(mode="after")
    def can_be_submitted(self) -> Self:
        if not self.submit and any(isinstance(block, Input) for block in self.blocks):
            raise ValueError("must define submit to use an input block")
        return self
