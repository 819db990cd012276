"""The Record step: record the plan, look after the takes, and try the room before and after.

What happens when Record is pressed:

1. `run_panel.RunPanel._press_record` hands the chosen `Stepping` to `recorder.Recorder.start`.
2. That starts a job through `Equipment.with_rig`, which gives it the sound devices and a thread.
3. The job calls the core's `solomic.capture.Run.record`. For each stop it moves the turntable or waits, plays
   the excitation, records, checks the take and stores it in the project.
4. The run reports each `RunState` to `Recorder._watch`, which posts it to the event loop. The panel shows it,
   and a stored take makes `Session.refresh` update every page.

The Record button of a project of places is in `pages.places.teach`.
"""
