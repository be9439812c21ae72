package outbox.cli.session;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import outbox.body.Body;
import outbox.store.files.BodyCollector;
import outbox.util.Failure;

/**
 * The files and the stdin that a command line names. A pipe can be read only once, so what is taken from one is
 * remembered, and can be put back for whoever has the request next.
 */
public final class Inputs {
    public static final String STDIN = "-";

    private final Path directory;
    private final InputStream stdin;
    private final Map<String, Pipe> pipes = new LinkedHashMap<>();

    private static final class Pipe {
        private final List<InputStream> taken = new ArrayList<>();
        private InputStream unread;

        Pipe(InputStream unread) {
            this.unread = unread;
        }
    }

    public Inputs(Path directory, InputStream stdin) {
        this.directory = directory;
        this.stdin = stdin;
    }

    InputStream stdin() {
        return stdin;
    }

    public boolean canBeReadAgain(String name) {
        return !name.equals(STDIN) && Files.isRegularFile(directory.resolve(name));
    }

    /** What is read from this stream is not remembered. */
    public InputStream open(String name) {
        if (canBeReadAgain(name)) {
            return openFile(name);
        }
        return new FilterInputStream(pipe(name).unread) {
            @Override
            public void close() {
                // Another flag may name it too.
            }
        };
    }

    /** Up to {@code most} bytes, which the next reader gets too. */
    public byte[] peek(String name, int most) throws IOException {
        byte[] start = readUnremembered(name, most);
        if (!canBeReadAgain(name)) {
            Pipe pipe = pipe(name);
            pipe.unread = new SequenceInputStream(new ByteArrayInputStream(start), pipe.unread);
        }
        return start;
    }

    public byte[] read(String name, int most) throws IOException {
        byte[] start = readUnremembered(name, most);
        if (!canBeReadAgain(name)) {
            pipe(name).taken.add(new ByteArrayInputStream(start));
        }
        return start;
    }

    /** All of a pipe. If the empty {@code collector} refuses the rest, what it did get is remembered all the same. */
    public Body drain(String name, BodyCollector collector) throws IOException {
        Pipe pipe = pipe(name);
        try {
            byte[] block = new byte[1 << 16];
            // Not transferTo, after whose failure some streams give the refused block again.
            for (int count; (count = pipe.unread.read(block)) >= 0; ) {
                collector.write(block, 0, count);
            }
            return collector.body();
        } finally {
            pipe.taken.add(collector.written());
        }
    }

    /** Puts back all that was taken, and returns the names of the pipes that have been opened. */
    public List<String> rewind() {
        for (Pipe pipe : pipes.values()) {
            pipe.taken.add(pipe.unread);
            pipe.unread = new SequenceInputStream(Collections.enumeration(List.copyOf(pipe.taken)));
            pipe.taken.clear();
        }
        return List.copyOf(pipes.keySet());
    }

    public static Failure unopenable(String name, File file) {
        String why = file.isDirectory() ? "it is a directory" : "permission denied";
        return new Failure(Failure.Type.MISSING, "cannot read " + name + ": " + (file.exists() ? why : "no such file"));
    }

    private byte[] readUnremembered(String name, int most) throws IOException {
        try (InputStream in = open(name)) {
            return in.readNBytes(most);
        }
    }

    private Pipe pipe(String name) {
        return pipes.computeIfAbsent(name, any -> new Pipe(name.equals(STDIN) ? stdin : openFile(name)));
    }

    private InputStream openFile(String name) {
        File file = directory.resolve(name).toFile();
        try {
            // Not Files.newInputStream, whose available() fails on a pipe.
            return new FileInputStream(file);
        } catch (FileNotFoundException e) {
            throw unopenable(name, file);
        }
    }
}
