"""What the user wrote, turned into a validated Suite."""
