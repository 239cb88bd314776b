"""Rules that give an event the date or period that its mentions state."""
