package outbox.cli.command;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import outbox.admin.Importer;
import outbox.cli.args.Arguments;
import outbox.cli.curl.CurlData;
import outbox.cli.curl.RequestFlags;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.StoreConfig;
import outbox.log.Topic;
import outbox.util.Failure;
import outbox.util.Numbers;

final class ImportCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage(
                "FILE | -",
                "Store the operations of an export, under their keys.",
                List.of("outbox import queue.jsonl", "ssh till-7 outbox export | outbox import -"),
                "They join the ends of their lanes, in order, and parked ones stay"
                        + " parked. Importing twice adds nothing.",
                List.of(RequestFlags.FORCE));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        if (arguments.operands().size() != 1) {
            throw Failure.usage("give one file, or - for stdin");
        }
        String name = arguments.operands().get(0);
        StoreConfig config = session.config();
        session.caller.shows(Topic.DROPPED);
        Importer importer = new Importer(session.intake(), config, arguments.has(RequestFlags.FORCE));
        InputStream in = CurlData.of(session, config).open(name);
        try {
            importer.read(in);
        } catch (IOException e) {
            throw CurlData.unreadable(name, e);
        } finally {
            Importer.Report report = importer.report();
            session.out.line(
                    Numbers.count(report.added(), "operation") + " imported, " + report.known() + " already known");
            Storing.noteDropped(session::warn, report.dropped());
        }
        return Storing.noteDiscarded(session, importer.report().discarded()) ? Exit.DATA : Exit.OK;
    }
}
