"""Results for people: number formats, charts and spreadsheets."""
