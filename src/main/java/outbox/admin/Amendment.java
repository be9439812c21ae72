package outbox.admin;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.config.SecretSource;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.model.Action;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;
import outbox.room.CapacityCheck;
import outbox.store.files.Folder;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;

/**
 * The change behind {@code amend}.
 *
 * @param headers each takes the place of those with its name; one with an empty value only removes them
 * @param named the operator gave ids, rather than a filter
 */
public record Amendment(
        StoreConfig config,
        @Nullable Body body,
        boolean json,
        List<Header> headers,
        Options certificates,
        UrlChange url,
        boolean named,
        boolean force,
        Clock clock,
        RandomGenerator random)
        implements BulkChange.Change {

    @Override
    public Action action() {
        return Action.AMEND;
    }

    @Override
    public @Nullable String objection(Transaction transaction, Operation operation) {
        if (operation.state() == State.PENDING && (body != null || url instanceof UrlChange.Whole)) {
            return "is pending, and only a parked operation takes a new body or URL; --exec changes any body";
        }
        if (url instanceof UrlChange.Origin && operation.origin().isEmpty() && !hasOrigin(operation)) {
            return "takes its origin from its kind's url; change that in " + Folder.CONFIG;
        }
        // What is not going back in line cannot overwrite anything.
        return force || !revives(operation) ? null : Changes.guard(operation, changesBody(operation));
    }

    @Override
    public boolean isMoot(Operation operation) {
        return headers.isEmpty()
                && certificates.text().isEmpty()
                && body == null
                && hasOrigin(operation)
                && (!named || operation.state() != State.PARKED);
    }

    @Override
    public boolean ignores(Operation operation) {
        return url instanceof UrlChange.Replacement change
                ? !operation.content().url().contains(change.old())
                : isMoot(operation) && !revives(operation);
    }

    @Override
    public void apply(Transaction transaction, Operation operation) {

        Content old = operation.content();
        List<Header> given = new ArrayList<>(headers);
        Header type = old.headers().find(Header.CONTENT_TYPE);
        if (body != null
                && (type == null || (json && type.implied()))
                && given.stream().noneMatch(header -> header.is(Header.CONTENT_TYPE))) {
            given.add(Header.implied(Header.CONTENT_TYPE, json ? Header.JSON : Header.FORM));
        }
        Headers merged = old.headers().with(given);
        for (Header header : given) {
            if (header.value().isEmpty()) {
                merged = merged.without(header.name());
            }
        }
        String newUrl = url.apply(old.url());
        KindConfig settings = config.of(operation.lane().kind());
        if (!newUrl.equals(old.url())
                && Url.originOf(newUrl).isEmpty()
                && !Url.isPlaceholder(newUrl)
                && !settings.endpoint().hasAddress()) {
            throw Failure.usage("the kind has no url in " + Folder.CONFIG + ", so give a whole URL");
        }
        if (given.stream()
                .anyMatch(header ->
                        header.is(Header.KEY) || header.is(settings.endpoint().keyHeader()))) {
            throw Failure.usage("amend cannot set a key; a new body gets a new one, as does `outbox retry --new-key`");
        }
        Headers checked =
                EnqueueOptions.check(old.at(newUrl, merged).withBody(body)).headers();
        CapacityCheck capacity = new CapacityCheck(transaction, config);
        Options options = options(old, newUrl);
        capacity.makeRoomFor(operation, old.at(newUrl, checked).with(options));
        Operation readdressed = transaction.editor().readdress(operation, newUrl, checked, options);
        List<Long> amended = List.of(operation.id());
        if (body != null && changesBody(operation)) {
            amended = new NewBody(config, clock, random).put(transaction, readdressed, body, json);
        }
        if (revives(operation)) {
            NewBody.revive(transaction, amended);
        }
    }

    /** A header or an origin is no remedy for the other reasons, so a sweep over the backlog leaves those parked. */
    private boolean revives(Operation operation) {
        Reason reason = operation.delivery().parkedReason();
        return reason != null && (named || reason == Reason.REJECTED || reason == Reason.EXHAUSTED);
    }

    /** Whether it already goes to the origin that is asked for. */
    private boolean hasOrigin(Operation operation) {
        String current = operation.origin().isEmpty()
                        && config.of(operation.lane().kind()).endpoint().url() instanceof SecretSource.Literal base
                ? Url.originOf(base.value())
                : operation.origin();
        return url instanceof UrlChange.Origin wanted && current.equals(Url.originOf(wanted.origin()));
    }

    private boolean changesBody(Operation operation) {
        return body != null && NewBody.differs(operation, operation.content().body(), body);
    }

    /** A URL that a person has chosen may be on any origin. */
    private Options options(Content old, String newUrl) {
        Options options = old.options().with(certificates);
        return url instanceof UrlChange.Whole || !newUrl.equals(old.url())
                ? options.without(Options.Name.FOREIGN_URL)
                : options;
    }
}
