package outbox.simulation;

import outbox.abort.Aborts;
import outbox.log.Recorder;
import outbox.model.Outcome;
import outbox.notice.Notices;

/** For each promise, a fault that breaks it: the proof that the story's check of that promise can fail. */
enum PlantedBug {
    A_LOST_REPLY_COUNTS_AS_SUCCESS(
            Story.MIXED, "promises 1 and 2: lost", Fault.inOutcomes(real -> isCut(real) ? Trouble.SUCCESS : real)),
    EACH_ATTEMPT_HAS_A_NEW_KEY(
            Story.MIXED, "took effect twice", Fault.inKeys(request -> request.key() + request.attempt())),
    A_LANE_DOES_NOT_REST_AFTER_A_TIMEOUT(
            Story.MIXED, "still working on its lane", Fault.inOutcomes(real -> real.without(Outcome.Mark.TIMED_OUT))),
    BEING_OFFLINE_COUNTS(Story.MIXED, "being offline spent an attempt", withDefault("count_offline = true")),
    A_SILENT_DESTINATION_DOES_NOT_BACK_OFF(
            Story.MIXED,
            "promise 5",
            Fault.afterWriteTo("destination", "UPDATE destination SET backoffs = 0, backoff_until = 0")),
    A_REJECTION_LOSES_ITS_WORDS(Story.MIXED, "parked without a word", Fault.inOutcomes(real -> real.saying(""))),
    A_PARENT_THAT_FAILED_COUNTS_AS_DELIVERED(
            Story.MIXED, "before its parent", Fault.inOutcomes(real -> Trouble.SUCCESS)),
    NOTICES_ARE_LEFT_OUT(Story.MIXED, "no notice", Fault.without(Notices.class)),
    THE_LOG_IS_LEFT_OUT(Story.MIXED, "the log counted 0", Fault.without(Recorder.class)),
    THE_LOG_KEEPS_EVERYTHING(Story.MIXED, "outgrew its bound", Fault.afterWriteTo("log", """
            INSERT INTO log (topic, kind, gist, first_at, last_at, count, unshown, detail)
            WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
            SELECT 'gap', '', i, 0, 0, 1, 0, '' FROM n WHERE NEW.topic = 'parked'
            """)),
    AN_EXPORT_FORGETS_WHAT_WENT_UNANSWERED(
            Story.MIXED,
            "export and import changed",
            Fault.inExport(lines -> lines.replaceAll("\"unanswered_at\":\"[^\"]*\",", ""))),

    ABORTS_ARE_LEFT_OUT(Story.UPLOADS, "was left on the server", Fault.without(Aborts.class)),
    A_CHECKPOINT_OUTLIVES_ITS_BODY(Story.UPLOADS, "went on with another body", Fault.afterWriteTo("operation", """
                    UPDATE operation SET checkpoint = (SELECT max(checkpoint) FROM operation)
                    WHERE id = NEW.id AND checkpoint IS NULL""")),

    AN_OUTAGE_COUNTS(Story.OUTAGE, "held against", withDefault("count_offline = true")),
    BACKOFFS_DO_NOT_GROW(Story.OUTAGE, "an outage of", withDefault("max_backoff = \"20s\"")),
    A_LANE_HAS_NO_PATIENCE(Story.OUTAGE, "was overtaken", failingSince("1")),
    AN_OUTAGE_IS_TAKEN_FOR_REJECTIONS(
            Story.OUTAGE,
            "never arrived",
            Fault.inOutcomes(real -> real.type() == Outcome.Type.DONE ? real : Trouble.BAD_BODY.outcome())),
    NOTHING_IS_FORGIVEN(
            Story.QUOTA, "a quota parked", Fault.afterWriteTo("destination", "UPDATE destination SET forgiven = 0")),
    A_LANE_IN_A_STREAM_HAS_ENDLESS_PATIENCE(Story.BAD_STREAM, "has waited", failingSince("9000000000000")),
    A_LANE_WITH_A_BACKLOG_HAS_ENDLESS_PATIENCE(Story.BAD_BACKLOG, "has waited", failingSince("9000000000000")),
    /** What goes by tus replaces nothing at its URL, so this config turns the guard off. */
    WRITES_ARE_NOT_GUARDED(Story.WRITES, "put old data over new", withDefault("upload = 'tus'")),

    A_POSITION_IS_NOT_SAVED(
            Story.SOURCES,
            "was stored twice",
            Fault.afterWriteTo("bookmark", "UPDATE bookmark SET position = 0, fingerprint = 0, finished = 0")),
    A_STORED_FILE_IS_NOT_REMEMBERED(Story.SOURCES, "was stored twice", Fault.afterWriteTo("move", "DELETE FROM move")),
    EVERY_ERROR_PAGE_IS_KEPT(Story.FULL_STORE, "outgrew its max_size", failureTakes(64 << 10)),
    THE_OLDEST_ARE_NOT_DROPPED(
            Story.FULL_STORE, "was refused new data", Fault.inConfig(toml -> toml.replace("drop-oldest", "refuse"))),
    A_LANE_IS_HELD_FOR_EVER(
            Story.FULL_STORE,
            "did not drain",
            Fault.afterWriteTo(
                    "lane",
                    "UPDATE lane SET hold_until = 9000000000000, hold_length = 9000000000000"
                            + " WHERE kind = NEW.kind AND grp = NEW.grp AND failing_since NOT NULL")),
    A_FAILURE_USES_UP_THE_RESERVE(Story.FULL_DISK, "is full", failureTakes(4 << 20));

    final Story story;

    /** Part of what the story must say. */
    final String complaint;

    @SuppressWarnings("ImmutableEnumChecker")
    final Fault fault;

    PlantedBug(Story story, String complaint, Fault fault) {
        this.story = story;
        this.complaint = complaint;
        this.fault = fault;
    }

    private static boolean isCut(Outcome outcome) {
        return outcome.type() == Outcome.Type.RETRY && outcome.status() == null && !outcome.is(Outcome.Mark.TIMED_OUT);
    }

    private static Fault withDefault(String setting) {
        return Fault.inConfig(toml -> toml.replace("[defaults]\n", "[defaults]\n" + setting + "\n"));
    }

    private static Fault failureTakes(int bytes) {
        return Fault.afterWriteTo(
                "operation", "UPDATE operation SET reply = zeroblob(" + bytes + ") WHERE id = NEW.id AND failures");
    }

    private static Fault failingSince(String millis) {
        return Fault.afterWriteTo(
                "lane", "UPDATE lane SET failing_since = " + millis + " WHERE failing_since NOT NULL");
    }
}
