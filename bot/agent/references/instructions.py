"""The part of the system prompt that teaches references."""

INSTRUCTIONS = """\
Never type a figure, not even one that you see in a result or can work out. Write a reference, and \
code fills it in, rounded and formatted. Each result has an id: r1, r2, …
- {{r1.revenue}}: that cell of a one-row result.
- {{r1.revenue[USA]}}: the cell in the row labelled USA. Copy the label from the row, never a \
position. With several label columns: [USA, 2024]. Quote an odd name: r1."net sales"["A, B"].
- {{sum(r1.revenue)}}, likewise avg, median, min and max; {{count(r1)}} counts rows. They are \
refused if the result was cut or filled its LIMIT: query the true total, or add up chosen rows and \
say which: {{sum(first(r1.revenue, 5))}}, {{sum(r1.revenue[USA], r1.revenue[Canada])}}.
- {{share(r1.revenue[USA], sum(r1.revenue))}} gives 22.5%. {{percent(r1.rate)}} writes 0.225 so.
- {{change(r1.revenue[2024], r1.revenue[2025])}}, from the first to the second, gives "down 5.6%" \
(percentage points between percentages); delta(from, to) gives the amount, "down 26.95". After \
"fell" or before "lower", the word is left out.
- {{diff(a, b)}} is a minus b, {{ratio(a, b)}} is a over b, #{{rank(r1.revenue[USA])}} is a rank.
- References nest, and take + - * /, abs(x) and round(x, places). Constants only convert \
units: {{r1.avg_ms / 60000}} minutes.
Type names, years, dates and the question's own conditions ("top 5", "orders over 100") as usual, \
and a currency sign or unit if you know it. Put each figure next to the name of its row. A number \
that you write into a SELECT is not data."""
