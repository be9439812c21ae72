package outbox.config.toml;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.toml.TomlFactory;
import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import outbox.body.Json;
import outbox.body.Text;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.util.Failure;
import outbox.util.Sizes;

/** A store's outbox.toml, which need not exist. */
public final class ConfigFile {
    private static final int LARGEST = 1 << 20;
    private static final int WRITABLE_BY_ALL = 2;

    private final Path file;

    public ConfigFile(Path file) {
        this.file = file;
    }

    public Path path() {
        return file;
    }

    /** A link to nowhere counts: that is a config gone missing, not a store without one. */
    public boolean exists() {
        return file.toFile().exists() || Files.isSymbolicLink(file);
    }

    /** For commands that run nothing that the file names. */
    public StoreConfig read() {
        return read(false);
    }

    /** Also refuses a file that names commands and that someone else could have written. */
    public StoreConfig readTrusted() {
        return read(true);
    }

    /** Differs from its last value once the file has changed. */
    String version() {
        try {
            return file.toFile().exists()
                    ? Files.readAttributes(file, "unix:ino,size,ctime,lastModifiedTime")
                            .toString()
                    : "";
        } catch (IOException e) {
            return Failure.cause(e);
        }
    }

    private StoreConfig read(boolean trusted) {
        if (!exists()) {
            return StoreConfig.DEFAULT;
        }
        try {
            KindReader reader = new KindReader(requireNonNull(file.getParent()));
            StoreConfig config = config(new TomlTable("", parse()), reader);
            if (trusted && reader.sawCommand()) {
                checkOwner();
            }
            return config;
        } catch (JsonProcessingException e) {
            String line =
                    e.getLocation() == null ? "" : "line " + e.getLocation().getLineNr() + ": ";
            throw Failure.config(file + ": " + line + "not valid TOML (" + e.getOriginalMessage()
                    + "); check the quotes, brackets and repeated keys there");
        } catch (CharacterCodingException e) {
            throw Failure.config(file + ": not UTF-8 text; save it as UTF-8");
        } catch (IOException e) {
            throw Failure.config("cannot read " + file + ": " + Failure.cause(e));
        } catch (Failure e) {
            throw Failure.config(file + ": " + e.sentence());
        }
    }

    private static StoreConfig config(TomlTable top, KindReader reader) {
        top.allowOnly(List.of("max_size", "defaults", "kinds"), KindReader.KEYS);
        TomlTable defaults = top.table("defaults");
        KindConfig ofDefaults = reader.read(defaults);
        TomlTable kinds = top.table("kinds");
        Map<String, KindConfig> settings = new HashMap<>();
        for (String kind : kinds.keys()) {
            settings.put(kind, reader.read(KindReader.inherit(kinds.table(kind), defaults)));
        }
        return new StoreConfig(
                top.parse("max_size", Sizes::parse).orElse(StoreConfig.DEFAULT.maxSize()), ofDefaults, settings);
    }

    private Map<String, Object> parse() throws IOException {
        if (!Files.isRegularFile(file) || Files.size(file) > LARGEST) {
            throw Failure.config("must be a plain file of at most 1 MiB, or a link to one");
        }
        try (JsonParser parser = new TomlFactory().createParser(Text.withoutBom(Files.readString(file)))) {
            parser.nextToken();
            return table(parser);
        }
    }

    private static Map<String, Object> table(JsonParser parser) throws IOException {
        Map<String, Object> table = new LinkedHashMap<>();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String key = parser.currentName();
            parser.nextToken();
            table.put(key, value(parser));
        }
        return table;
    }

    private static Object value(JsonParser parser) throws IOException {
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            return new TomlTable.Entries(table(parser));
        }
        if (parser.currentToken() != JsonToken.START_ARRAY) {
            return new Json.Scalar(parser.currentToken(), parser.getText());
        }
        List<Object> elements = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            elements.add(value(parser));
        }
        return elements;
    }

    private void checkOwner() throws IOException {
        long owner = (Integer) Files.getAttribute(file, "unix:uid");
        if (owner != 0 && owner != new UnixSystem().getUid()) {
            throw Failure.config(
                    "it names commands, so it must belong to you or to root; run outbox as its owner, or chown it");
        }
        if (((Integer) Files.getAttribute(file, "unix:mode") & WRITABLE_BY_ALL) != 0) {
            throw Failure.config("it names commands, so it must not be writable by everyone; run chmod o-w on it");
        }
    }
}
