"""The Project step: the axes, the plan, and what is known of the rig."""
