package outbox.config;

import java.nio.file.Path;
import java.util.List;

/** Where a secret comes from. It is read when sending, and never stored. */
public sealed interface SecretSource {
    record Literal(String value) implements SecretSource {}

    record Variable(String name) implements SecretSource {}

    record InFile(Path path) implements SecretSource {}

    record FromCommand(List<String> arguments) implements SecretSource {}
}
