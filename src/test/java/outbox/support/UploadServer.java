package outbox.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A server for uploads that we did not write, as a process on loopback. Only a build with -Poutside has them. */
public record UploadServer(String protocol, int port, Path home, Programs.Daemon daemon) implements AutoCloseable {
    public static final String KEY = "AKID";
    public static final String SECRET = "made/up+secret";

    /** {@code protocol} is "tus", for tus-java-server, or "s3", for s3proxy, which checks signatures. */
    public static UploadServer start(String protocol, Path directory) throws IOException {
        Path home = Files.createTempDirectory(directory, protocol);
        Path target = Launcher.PROJECT.resolve("target");
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        int port = Programs.freePort();
        if (protocol.equals("tus")) {
            String path = target.resolve("test-classes") + ":" + Files.readString(target.resolve("lab.classpath"));
            return new UploadServer(
                    protocol,
                    port,
                    home,
                    Programs.serve(port, java, "-cp", path, "outbox.outside.TusServer", port, home));
        }
        Files.createDirectory(home.resolve("bucket"));
        Path settings = Files.writeString(directory.resolve("s3proxy.conf"), """
                s3proxy.endpoint=http://127.0.0.1:%d
                s3proxy.authorization=aws-v4
                s3proxy.identity=%s
                s3proxy.credential=%s
                s3proxy.ignore-unknown-headers=true
                jclouds.provider=filesystem
                jclouds.filesystem.basedir=%s
                """.formatted(port, KEY, SECRET, home));
        return new UploadServer(
                protocol,
                port,
                home,
                Programs.serve(port, java, "-jar", target.resolve("outside/s3proxy.jar"), "--properties", settings));
    }

    /**
     * {@code @tus/server}, whose finish hook fails the first time. It adds a line to the file "finished" for each
     * upload that it takes. {@code .ci/run} installs its packages.
     */
    public static UploadServer startWithFailingHook(Path directory) throws IOException {
        Path home = Files.createTempDirectory(directory, "tus");
        Path script = Launcher.PROJECT.resolve("src/test/resources/outside/tus-server.cjs");
        Path packages = Launcher.PROJECT.resolve("target/outside/node/node_modules");
        if (!Files.isDirectory(packages)) {
            throw new IllegalStateException(packages + " is missing; see how .ci/run installs it");
        }
        int port = Programs.freePort();
        return new UploadServer(
                "tus", port, home, Programs.serve(port, "env", "NODE_PATH=" + packages, "node", script, port, home));
    }

    /** For the kind "files", which reaches it by way of this port. */
    public String config(int by) {
        return "[kinds.files]\nupload = \"" + protocol + "\"\nurl = \"http://127.0.0.1:" + by
                + (protocol.equals("tus")
                        ? "/files\"\n"
                        : "/bucket\"\naws_sigv4 = { region = \"eu-west-1\", service = \"s3\", access_key_id = \"" + KEY
                                + "\", secret_access_key = \"" + SECRET + "\" }\n");
    }

    /** Those over a megabyte, parts of unfinished uploads too. */
    public List<Path> files() throws IOException {
        try (Stream<Path> all = Files.walk(home)) {
            return all.filter(file -> Files.isRegularFile(file) && file.toFile().length() > 1_000_000)
                    .toList();
        }
    }

    @Override
    public void close() {
        daemon.close();
    }
}
