package outbox.config.toml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.toml.TomlFactory;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import outbox.body.Json;
import outbox.body.Text;
import outbox.config.StoreConfig;
import outbox.util.Failure;
import outbox.util.Users;

/** A store's outbox.toml, which need not exist, or the copy of one. */
public final class ConfigFile {
    /** {@code distrust} says why its commands must not be run, and is null if they may. */
    public record Contents(
            String text, StoreConfig config, @Nullable Failure distrust) {}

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

    /** Differs from its last value once the file has changed. */
    public String version() {
        try {
            return file.toFile().exists()
                    ? Files.readAttributes(file, "unix:ino,size,ctime,lastModifiedTime")
                            .toString()
                    : "";
        } catch (IOException e) {
            return Failure.cause(e);
        }
    }

    /** One whose name ends in .gz is compressed. */
    public Contents read(FeatureKeys features) {
        try {
            String text = text();
            TomlTable top = TomlTable.top(parse(text), requireNonNull(file.getParent()));
            StoreConfig config = new StoreKeys(features).read(top);
            String distrust = top.hasReadCommand() ? distrust() : null;
            return new Contents(
                    text,
                    config,
                    distrust == null ? null : Failure.config(file + ": it names commands, so it must " + distrust));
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

    /** What {@code contents} comes to, fit to be shown. */
    public static Settings settings(Contents contents, FeatureKeys features) {
        try {
            // Paths are printed as they were given, so the directory does not matter.
            return new Settings(TomlTable.top(parse(contents.text()), Path.of("")), new StoreKeys(features));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String text() throws IOException {
        if (!Files.isRegularFile(file) || Files.size(file) > LARGEST) {
            throw Failure.config("must be a plain file of at most 1 MiB, or a link to one");
        }
        if (!file.toString().endsWith(".gz")) {
            return Text.withoutBom(Files.readString(file));
        }
        try (InputStream in = new GZIPInputStream(Files.newInputStream(file))) {
            return new String(in.readNBytes(LARGEST + 1), UTF_8);
        }
    }

    private static Map<String, Object> parse(String text) throws IOException {
        try (JsonParser parser = new TomlFactory().createParser(text)) {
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

    private @Nullable String distrust() throws IOException {
        if (!Files.getAttribute(file, "unix:uid").equals(0) && !Users.owns(file)) {
            return "belong to you or to root; run outbox as its owner, or chown it";
        }
        boolean open = ((Integer) Files.getAttribute(file, "unix:mode") & WRITABLE_BY_ALL) != 0;
        return open ? "not be writable by everyone; run chmod o-w on it" : null;
    }
}
