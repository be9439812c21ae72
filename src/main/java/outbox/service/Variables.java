package outbox.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import outbox.config.Device;
import outbox.config.KindConfig;
import outbox.config.SecretSource;
import outbox.config.StoreConfig;

/** Finds the variables that a runner needs and would lack, since neither cron nor systemd passes on a login's. */
final class Variables {
    /** Those that decide how a server is reached. A proxy's may hold a password, so none is copied. */
    private static final List<String> OF_NETWORK = List.of(
            "http_proxy",
            "https_proxy",
            "HTTPS_PROXY",
            "all_proxy",
            "ALL_PROXY",
            "no_proxy",
            "NO_PROXY",
            "CURL_CA_BUNDLE",
            "SSL_CERT_FILE");

    private static final Set<String> ALWAYS_SET = Set.of("HOME", "LOGNAME", "PATH", "SHELL", "OUTBOX_STORE");
    private static final Pattern ASSIGNMENT = Pattern.compile("\\s*(?:export\\s+)?(\\w+)\\s*=\\s*\\S");

    private final StoreConfig config;
    private final Machine machine;

    Variables(StoreConfig config, Machine machine) {
        this.config = config;
        this.machine = machine;
    }

    /** For a runner that reads the store's own file, and also gets what {@code otherLines} assign. */
    List<String> warnings(Job job, List<String> otherLines) throws IOException {
        Path file = job.store().resolve(Job.VARIABLES_FILE);
        List<String> warnings = new ArrayList<>();
        List<String> lines = new ArrayList<>(otherLines);
        if (Files.exists(file)) {
            if (Machine.User.owning(file).id() == job.owner().id()) {
                lines.addAll(Files.readAllLines(file, ISO_8859_1));
            } else {
                warnings.add("the runner will not read " + file + " until it belongs to "
                        + job.owner().name() + ".");
            }
            Set<PosixFilePermission> mode = Files.getPosixFilePermissions(file);
            if (mode.contains(PosixFilePermission.OTHERS_READ) || mode.contains(PosixFilePermission.OTHERS_WRITE)) {
                warnings.add(file + " is open to every user; run chmod 600 on it.");
            }
        }
        warnings.addAll(lacking(lines, file + " (mode 600), and install again"));
        return warnings;
    }

    List<String> warningsForPackage(String unit) throws IOException {
        Path file = machine.root().resolve(DebianPackage.VARIABLES_FILE);
        if (Files.notExists(file)) {
            return lacking(List.of(), file + ", and restart " + unit);
        }
        if (Files.isReadable(file)) {
            return lacking(Files.readAllLines(file, ISO_8859_1), file + ", and restart " + unit);
        }
        return List.of();
    }

    private List<String> lacking(List<String> assignments, String where) {
        Set<String> given = new HashSet<>(ALWAYS_SET);
        for (String line : assignments) {
            Matcher assignment = ASSIGNMENT.matcher(line);
            if (assignment.lookingAt()) {
                given.add(assignment.group(1));
            }
        }
        List<String> secrets =
                ofConfig().stream().filter(name -> !given.contains(name)).toList();
        List<String> network = OF_NETWORK.stream()
                .filter(name -> !machine.variable(name).isEmpty() && !given.contains(name))
                .toList();

        List<String> warnings = new ArrayList<>();
        if (!secrets.isEmpty()) {
            warnings.add("the runner will lack " + String.join(", ", secrets) + ", which the config reads with"
                    + " { env = ... }, so those requests will wait. Use { file = ... }, or put " + example(secrets)
                    + " in " + where + ".");
        }
        if (!network.isEmpty()) {
            warnings.add("the runner will lack " + String.join(", ", network) + ", which you have set here, so it may"
                    + " not reach your servers. Put " + example(network) + " in " + where + ".");
        }
        return warnings;
    }

    private static String example(List<String> names) {
        return (names.size() == 1 ? "the line " : "lines such as ") + names.get(0) + "='...'";
    }

    private Set<String> ofConfig() {
        List<KindConfig> kinds = new ArrayList<>(config.kinds().values());
        kinds.add(config.defaults());
        Set<String> names = new TreeSet<>();
        Device device = config.features().get(Device.class);
        if (device != null && device.source() instanceof SecretSource.Variable variable) {
            names.add(variable.name());
        }
        for (KindConfig kind : kinds) {
            for (SecretSource source : kind.endpoint().sources()) {
                if (source instanceof SecretSource.Variable variable) {
                    names.add(variable.name());
                }
            }
        }
        return names;
    }
}
