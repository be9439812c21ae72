package outbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import outbox.runner.Runner;

/** The product with one piece of its source replaced, compiled and loaded beside the real one. */
final class Mutant extends URLClassLoader {
    private Mutant(Path classes) throws IOException {
        super(
                new URL[] {classes.toUri().toURL(), location(Runner.class), location(Mutant.class)},
                Mutant.class.getClassLoader());
    }

    /** @param file under src/main/java/outbox, which must hold {@code right} exactly once */
    static Mutant of(Path directory, String file, String right, String wrong) throws IOException {
        Path original = Path.of("src/main/java/outbox", file);
        String source = Files.readString(original);
        assertThat(source).containsOnlyOnce(right);
        Path changed = Files.writeString(directory.resolve(original.getFileName()), source.replace(right, wrong));
        String[] options = {
            "-proc:none", "-cp", System.getProperty("java.class.path"), "-d", directory.toString(), changed.toString()
        };
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options))
                .isZero();
        return new Mutant(directory);
    }

    /** The complaint of the mutant's own copy of a simulation; empty if the seed passes. */
    String complaint(String simulation, long seed) throws ReflectiveOperationException {
        try {
            loadClass("outbox.simulation." + simulation)
                    .getMethod("run", long.class)
                    .invoke(null, seed);
            return "";
        } catch (InvocationTargetException e) {
            return e.getCause().getMessage();
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("outbox.")) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    private static URL location(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }
}
