package outbox.service;

import java.util.ArrayList;
import java.util.List;

/** The text of a job's systemd unit. It has no sandbox, since the config's commands and files may be anywhere. */
final class UnitFile {
    private UnitFile() {}

    static String of(Job job, boolean ofSystem) {
        List<String> lines = new ArrayList<>();
        lines.add("# `outbox service install` writes this file anew. Put your changes in a drop-in.");
        lines.add("[Unit]");
        lines.add("Description=Deliver the requests in "
                + withoutSpecifiers(job.store().toString()) + " (outbox)");
        lines.add("StartLimitIntervalSec=0");
        if (ofSystem) {
            lines.add("# It does not wait for the network, but at shutdown it flushes before the network goes.");
            lines.add("After=network.target");
            lines.add("RequiresMountsFor=" + word(job.realStore().toString()));
        }

        lines.add("");
        lines.add("[Service]");
        if (ofSystem) {
            lines.add("User=" + job.owner().id());
        }
        job.variables().forEach((name, value) -> lines.add("Environment=" + word(name + "=" + value)));
        lines.add("ExecStart=/bin/sh -c " + argument(Job.START) + " "
                + argument(job.launcher().toString()) + " run --watch");
        lines.add("SyslogIdentifier=outbox");
        lines.add("Restart=always");
        lines.add("RestartSec=10");
        lines.add("# Only the runner gets SIGTERM, so that a command it is delivering through can finish.");
        lines.add("KillMode=mixed");
        lines.add("TimeoutStopSec=20");

        lines.add("");
        lines.add("[Install]");
        lines.add("WantedBy=" + target(ofSystem));
        return String.join("\n", lines) + "\n";
    }

    /** The target that starts the unit at boot. */
    static String target(boolean ofSystem) {
        return ofSystem ? "multi-user.target" : "default.target";
    }

    /** Only in a command line does systemd expand variables. */
    private static String argument(String text) {
        return word(text).replace("$", "$$");
    }

    private static String word(String text) {
        return '"' + withoutSpecifiers(text).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    private static String withoutSpecifiers(String text) {
        return text.replace("%", "%%");
    }
}
