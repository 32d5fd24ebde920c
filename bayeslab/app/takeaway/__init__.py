"""What a visitor can download of a view: tables and a script."""
