package outbox.operation;

import java.nio.file.Path;
import java.util.List;

/** Where a secret comes from. It is read when sending, and never stored. */
public sealed interface Source {
    record Literal(String value) implements Source {}

    record Variable(String name) implements Source {}

    record InFile(Path path) implements Source {}

    record FromCommand(List<String> arguments) implements Source {}
}
