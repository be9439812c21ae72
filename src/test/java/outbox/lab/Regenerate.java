package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import outbox.cli.Generated;
import outbox.support.Launcher;

/** Rewrites the completions and the manual after a change to a command or a flag. */
public final class Regenerate {
    private Regenerate() {}

    public static void main(String[] arguments) throws IOException {
        for (Map.Entry<String, String> file : Generated.files().entrySet()) {
            Files.writeString(Launcher.PROJECT.resolve(file.getKey()), file.getValue());
        }
    }
}
