"""The shapes of Block Kit's texts, images and interactive elements."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

TIME = r"([01]\d|2[0-3]):[0-5]\d"

Id = Annotated[str, Field(min_length=1, max_length=255)]
Filled = Annotated[str, Field(min_length=1)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Url = Annotated[str, Field(pattern=r"^[a-z][a-z0-9+.-]*:\S", max_length=3000)]


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class Plain(Shape):
    type: Literal["plain_text"]
    text: Annotated[str, Field(min_length=1, max_length=3000)]
    emoji: bool = True


class Mrkdwn(Shape):
    type: Literal["mrkdwn"]
    text: Annotated[str, Field(min_length=1, max_length=3000)]
    verbatim: bool = False


def at_most(characters: int) -> AfterValidator:
    def check(text: Plain | Mrkdwn) -> Plain | Mrkdwn:
        if len(text.text) > characters:
            raise ValueError(f"must be less than {characters + 1} characters")
        return text

    return AfterValidator(check)


Text = Annotated[Plain | Mrkdwn, Field(discriminator="type")]
Label = Annotated[Plain, at_most(75)]


class Confirm(Shape):
    title: Annotated[Plain, at_most(100)]
    text: Annotated[Text, at_most(300)]
    confirm: Annotated[Plain, at_most(30)]
    deny: Annotated[Plain, at_most(30)]
    style: Literal["primary", "danger"] = "primary"


class Option(Shape):
    text: Label
    value: Annotated[str, Field(min_length=1, max_length=150)]
    description: Label | None = None


class Choice(Shape):
    """An option of radio buttons or checkboxes, which may be formatted."""

    text: Annotated[Text, at_most(75)]
    value: Annotated[str, Field(min_length=1, max_length=150)]
    description: Annotated[Text, at_most(75)] | None = None


class OptionGroup(Shape):
    label: Label
    options: Annotated[list[Option], Field(min_length=1, max_length=100)]


class Suggestions(Shape):
    options: Annotated[list[Option], Field(max_length=100)] | None = None
    option_groups: Annotated[list[OptionGroup], Field(max_length=100)] | None = None

    @model_validator(mode="after")
    def has_one_list(self) -> Self:
        if (self.options is None) == (self.option_groups is None):
            raise ValueError("must provide either options or option_groups")
        return self


class Interactive(Shape):
    action_id: Id = ""
    confirm: Confirm | None = None


class Button(Interactive):
    type: Literal["button"]
    text: Label
    value: Annotated[str, Field(min_length=1, max_length=2000)] = ""
    url: Url = ""
    style: Literal["primary", "danger"] = "primary"
    accessibility_label: Annotated[str, Field(min_length=1, max_length=75)] = ""


class Overflow(Interactive):
    type: Literal["overflow"]
    options: Annotated[list[Option], Field(min_length=1, max_length=5)]


class Picker(Interactive):
    placeholder: Annotated[Plain, at_most(150)] | None = None
    focus_on_load: bool = False


class StaticSelect(Picker, Suggestions):
    type: Literal["static_select"]
    initial_option: Option | None = None


class MultiStaticSelect(Picker, Suggestions):
    type: Literal["multi_static_select"]
    initial_options: Annotated[list[Option], Field(min_length=1)] = []
    max_selected_items: Annotated[int, Field(ge=1)] = 100


class ExternalSelect(Picker):
    type: Literal["external_select"]
    initial_option: Option | None = None
    min_query_length: Annotated[int, Field(ge=0)] = 3


class MultiExternalSelect(Picker):
    type: Literal["multi_external_select"]
    initial_options: Annotated[list[Option], Field(max_length=100)] = []
    min_query_length: Annotated[int, Field(ge=0)] = 3
    max_selected_items: Annotated[int, Field(ge=1)] = 100


class ConversationFilter(Shape):
    include: Annotated[list[Literal["im", "mpim", "private", "public"]], Field(min_length=1)] = []
    exclude_external_shared_channels: bool = False
    exclude_bot_users: bool = False


class ConversationsSelect(Picker):
    type: Literal["conversations_select"]
    initial_conversation: Filled = ""
    filter: ConversationFilter | None = None


class TimePicker(Picker):
    type: Literal["timepicker"]
    initial_time: Annotated[str, Field(pattern=f"^{TIME}$")] = ""
    timezone: Filled = ""


class RadioButtons(Interactive):
    type: Literal["radio_buttons"]
    options: Annotated[list[Choice], Field(min_length=1, max_length=10)]
    initial_option: Choice | None = None
    focus_on_load: bool = False


class Checkboxes(Interactive):
    type: Literal["checkboxes"]
    options: Annotated[list[Choice], Field(min_length=1, max_length=10)]
    initial_options: Annotated[list[Choice], Field(min_length=1)] = []
    focus_on_load: bool = False


class TextInput(Shape):
    type: Literal["plain_text_input"]
    action_id: Id = ""
    placeholder: Annotated[Plain, at_most(150)] | None = None
    initial_value: Annotated[str, Field(max_length=3000)] = ""
    multiline: bool = False
    min_length: Annotated[int, Field(ge=0, le=3000)] = 0
    max_length: Annotated[int, Field(ge=1, le=3000)] = 3000
    focus_on_load: bool = False


class SlackFile(Shape):
    id: Filled


class Image(Shape):
    type: Literal["image"]
    alt_text: Annotated[str, Field(min_length=1, max_length=2000)]
    image_url: Url = ""
    slack_file: SlackFile | None = None

    @model_validator(mode="after")
    def has_one_source(self) -> Self:
        if bool(self.image_url) == bool(self.slack_file):
            raise ValueError("must provide either image_url or slack_file")
        return self


Select = (
    StaticSelect
    | MultiStaticSelect
    | ExternalSelect
    | MultiExternalSelect
    | ConversationsSelect
    | TimePicker
    | RadioButtons
    | Checkboxes
)
