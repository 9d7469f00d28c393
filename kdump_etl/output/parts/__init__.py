"""What the report and the dashboard both show. Modules hold the data of a part, and `templates/` its HTML."""
