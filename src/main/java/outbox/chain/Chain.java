package outbox.chain;

import static java.util.Objects.requireNonNullElse;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.model.Operation;
import outbox.request.Options;
import outbox.util.Failure;

/** What an operation needs from earlier ones. It is one of its options until all of that has come and is filled in. */
public record Chain(List<Link> links) {
    private static final int MOST_LINKS = 1000;

    public Chain {
        if (links.size() > MOST_LINKS) {
            throw new Failure(Failure.Type.TOO_LARGE, "an operation may follow at most 1,000 others");
        }
        Set<String> names = new HashSet<>();
        for (Link link : links) {
            if (!link.name().isEmpty() && !names.add(link.name())) {
                throw Failure.data("the name " + link.name() + " is bound twice");
            }
        }
    }

    public static Chain of(Options options) {
        return new Chain(requireNonNullElse(options.get(Options.Name.AFTER), "")
                .lines()
                .map(Link::parse)
                .toList());
    }

    public Options into(Options options) {
        if (links.isEmpty()) {
            return removeFrom(options);
        }
        return options.with(Options.Name.AFTER, links.stream().map(Link::text).collect(Collectors.joining("\n")));
    }

    static Options removeFrom(Options options) {
        return options.without(Options.Name.AFTER).without(Options.Name.VERBATIM);
    }

    /** The operations that it still waits for. */
    public List<Long> parents() {
        return links.stream()
                .flatMap(link -> link instanceof Link.Open open ? Stream.of(open.parent()) : Stream.empty())
                .distinct()
                .toList();
    }

    /** With each open link replaced by what {@code change} makes of it. Null leaves it out. */
    public Chain with(Function<Link.Open, @Nullable Link> change) {
        return new Chain(links.stream()
                .flatMap(link -> Stream.ofNullable(link instanceof Link.Open open ? change.apply(open) : link))
                .toList());
    }

    public Optional<Link> named(String placeholder) {
        return links.stream()
                .filter(link -> placeholder.equals("{{" + link.name() + "}}"))
                .findFirst();
    }

    /**
     * Whether an operation with this chain may replace an older one that has its URL. It never replaces its own parent,
     * and URLs that are yet to be filled in are the same only if their values will be.
     */
    public boolean mayReplace(Operation older) {
        boolean binds = links.stream().anyMatch(link -> !link.name().isEmpty());
        return !parents().contains(older.id())
                && (!binds || equals(of(older.content().options())));
    }
}
