package outbox.report;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import outbox.config.Device;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.source.Look;
import outbox.source.Source;
import outbox.store.Store;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Subprocesses;
import outbox.transport.TransportContext;
import outbox.util.Failure;

/** Reads {@code device} and gives it to the store, whose own id stands in while the name cannot be read. */
public final class DeviceName implements Source {
    private static final Duration READ_EVERY = Duration.ofMinutes(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final Store store;
    private final TransportContext context;

    private @Nullable Device lastRead;
    private Duration nextReadAt = Duration.ZERO;
    private @Nullable String trouble;

    public DeviceName(Store store, TransportContext context) {
        this.store = store;
        this.context = context;
    }

    /** Whether a command that stores or sends may put the name in a stamp or a notice. */
    public static boolean isWrittenUnder(StoreConfig config) {
        return writesName(config.defaults()) || config.kinds().values().stream().anyMatch(DeviceName::writesName);
    }

    /**
     * It may run a command, so call it outside any transaction. Returns why there is no name, or null if all is well.
     */
    public synchronized @Nullable String read(StoreConfig config) {
        Device device = config.features().get(Device.class);
        if (Objects.equals(device, lastRead) && !context.clock().hasReached(nextReadAt)) {
            return trouble;
        }
        String name = null;
        trouble = null;
        try {
            name = device == null ? null : nameOf(device);
        } catch (NotSent e) {
            trouble = e.getMessage() + "; the store's own id stands in for it";
        }
        store.nameDevice(name);
        lastRead = device;
        nextReadAt = context.clock().uptime().plus(READ_EVERY);
        return trouble;
    }

    @Override
    public boolean isUsedBy(StoreConfig config) {
        return config.features().get(Device.class) != null;
    }

    @Override
    public Look look(StoreConfig config) {
        String why = read(config);
        return why == null ? Look.NOTHING : Look.at(new Event.Fault("device", "", why));
    }

    private String nameOf(Device device) throws NotSent {
        String text = new Credentials(context, new Subprocesses(context))
                .begin(TIMEOUT)
                .read(device.source(), "device");
        try {
            return Device.checkName(text);
        } catch (Failure e) {
            throw new NotSent("what was read for device " + e.sentence());
        }
    }

    private static boolean writesName(KindConfig kind) {
        return kind.stamp().containsValue(KindConfig.Stamp.DEVICE)
                || !kind.recipients().isEmpty();
    }
}
