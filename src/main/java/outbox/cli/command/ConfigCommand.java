package outbox.cli.command;

import java.nio.file.Path;
import java.util.List;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.cli.session.Configs;
import outbox.cli.session.Exit;
import outbox.cli.session.Session;
import outbox.config.Warnings;
import outbox.config.toml.ConfigFile;
import outbox.config.toml.Settings;
import outbox.features.AllKeys;
import outbox.util.Failure;

final class ConfigCommand implements Command {
    @Override
    public Usage usage() {
        return new Usage(
                "[FILE]",
                "Check a config, and print the settings in effect.",
                List.of("outbox config", "outbox config new.toml && scp new.toml till-7:/etc/outbox/outbox.toml"),
                "Without FILE it is the store's outbox.toml. Secrets are masked, and none is read or run. It exits 78 if the config is wrong.",
                List.of(Flag.JSON));
    }

    @Override
    public int run(Arguments arguments, Session session) {
        if (arguments.operands().size() > 1) {
            throw Failure.usage("give one file at most");
        }
        ConfigFile.Contents contents = arguments.operands().isEmpty()
                ? ofStore(session)
                : of(arguments.operands().get(0), session);
        Warnings.of(contents.config()).forEach(session::warn);
        new ConfigDoubts(directoryOf(arguments, session), session.host.environment())
                .about(contents.config())
                .forEach(session::warn);
        Settings settings = ConfigFile.settings(contents, AllKeys.OF_FEATURES);
        (arguments.has(Flag.JSON) ? List.of(settings.json().toString()) : settings.toml()).forEach(session.out::line);
        return Exit.OK;
    }

    /** A file that is not installed yet has its scripts beside it, as it will in a store. */
    private static Path directoryOf(Arguments arguments, Session session) {
        if (arguments.operands().isEmpty()) {
            return session.store.folder().path();
        }
        return session.host.directory().resolve(arguments.operands().get(0)).resolveSibling("");
    }

    private static ConfigFile.Contents ofStore(Session session) {
        Configs.Loaded loaded = session.configs.load();
        if (loaded.fault() != null) {
            throw loaded.fault();
        }
        return session.configs.file.exists()
                ? session.configs.file.read(AllKeys.OF_FEATURES)
                : new ConfigFile.Contents("", loaded.config(), null);
    }

    /** Who may write it matters only where it is installed. */
    private static ConfigFile.Contents of(String name, Session session) {
        ConfigFile file = new ConfigFile(session.host.directory().resolve(name));
        if (!file.exists()) {
            throw new Failure(Failure.Type.MISSING, "cannot read " + name + ": no such file");
        }
        ConfigFile.Contents contents = file.read(AllKeys.OF_FEATURES);
        if (contents.text().isBlank()) {
            throw Failure.config(name + " is empty, which a store that has had a config takes for damage");
        }
        if (contents.distrust() != null) {
            session.warn(contents.distrust().sentence());
        }
        return contents;
    }
}
