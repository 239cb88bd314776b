"""The agent, the patient and the location of events, among the entity mentions of their documents."""
