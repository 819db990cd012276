"""The Record step: record the plan, look after the takes, and try the room before and after."""
