package outbox.cli.command;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import outbox.admin.Verification;
import outbox.body.JsonObject;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.report.Phrases;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.log.Topic;
import outbox.model.Event;
import outbox.runner.LeaseReclaim;
import outbox.util.Durations;
import outbox.util.Numbers;

final class RecoverCommand implements Command {
    private static final Flag FORCE =
            Flag.plain("--force", "Also take leases that have not expired. The server may still be working on those.");
    private static final Flag VERIFY =
            Flag.plain("--verify", "Check the whole store, and every request against its checksum.");

    @Override
    public Usage usage() {
        return new Usage(
                "",
                "Take back what a dead runner left in flight.",
                List.of("outbox recover", "outbox recover --verify"),
                "`outbox run` does this by itself once a lease has expired. A live runner's claims are never taken.",
                List.of(FORCE, VERIFY, Flag.JSON));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        session.noteIfNoStore();
        session.caller.shows(Topic.PARKED);
        StoreConfig config = session.config();
        JsonObject json = new JsonObject();
        List<String> lines = new ArrayList<>();
        if (arguments.has(VERIFY)) {
            Verification found = Verification.run(session.store);
            json.put("verified", found.checked()).put("invalid", found.damaged().size());
            lines.add(Numbers.count(found.checked(), "operation") + " verified, "
                    + found.damaged().size() + " invalid");
            found.damaged().forEach((id, why) -> session.warn("#" + id + " will not be sent: " + why));
        }
        LeaseReclaim result = LeaseReclaim.run(session.store, config, session.host.clock(), arguments.has(FORCE))
                .orElse(null);
        session.store.catchUp();
        long reclaimed = result == null ? 0 : result.reclaimed();
        lines.add(Numbers.count(reclaimed, "operation") + " reclaimed");
        (arguments.has(Flag.JSON) ? List.of(json.put("reclaimed", reclaimed).toString()) : lines)
                .forEach(session.out::line);
        if (result == null) {
            session.warn("a runner is at work, and what is in flight is its own");
            return arguments.has(FORCE) ? Exit.WAITING : Exit.OK;
        }
        for (Event event : result.events()) {
            if (event instanceof Event.Parked parked) {
                session.warn(Phrases.parked(parked.operation(), parked.count()));
            }
        }
        if (result.nextExpiry() != null) {
            session.say(result.left() + " still under a lease, for "
                    + Durations.format(Duration.between(session.now(), result.nextExpiry())) + " or more; "
                    + session.suggest("recover --force") + " takes those too.");
        }
        return Exit.OK;
    }
}
