"""The shapes of the charts that a `data_visualization` block can hold."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bot.demo.slack.elements import Number, Shape

Name = Annotated[str, Field(min_length=1, max_length=20)]
Title = Annotated[str, Field(min_length=1, max_length=50)]


class Point(Shape):
    label: Name
    value: Number


class Segment(Shape):
    label: Name
    value: Annotated[Number, Field(gt=0)]


class Series(Shape):
    name: Name
    data: Annotated[list[Point], Field(min_length=1, max_length=20)]


class Axes(Shape):
    categories: Annotated[list[Name], Field(min_length=1, max_length=20)]
    x_label: Title = ""
    y_label: Title = ""


class PieChart(Shape):
    type: Literal["pie"]
    segments: Annotated[list[Segment], Field(min_length=1, max_length=12)]


class SeriesChart(Shape):
    type: Literal["bar", "line", "area"]
    series: Annotated[list[Series], Field(min_length=1, max_length=12)]
    axis_config: Axes

    @model_validator(mode="after")
    def has_no_gaps_or_repeats(self) -> Self:
        if len({series.name for series in self.series}) < len(self.series):
            raise ValueError("series names must be unique")
        categories = sorted(self.axis_config.categories)
        if len(set(categories)) < len(categories):
            raise ValueError("categories must be unique")
        if any(sorted(point.label for point in one.data) != categories for one in self.series):
            raise ValueError("each series must have exactly one point for each category")
        return self
