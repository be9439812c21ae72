package outbox.cli.curl;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.admin.Queries;
import outbox.chain.Chain;
import outbox.chain.Link;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.intake.EnqueueOptions;
import outbox.request.Content;
import outbox.request.Options;
import outbox.request.Url;
import outbox.store.Store;
import outbox.util.Failure;

/** The flags that make an operation follow others. */
final class ChainFlags {
    static final Flag AFTER = Flag.valued("--after", "ID", "Wait until that operation is delivered.");
    static final Flag BIND = Flag.valued(
            "--bind", "NAME=ID:FROM", "As --after, and put a /pointer or a header of its reply in place of {{NAME}}.");

    private ChainFlags() {}

    static Chain read(Arguments arguments) {
        List<Link> links = new ArrayList<>();
        for (Arguments.Given given : arguments.all(AFTER, BIND)) {
            try {
                links.add(
                        given.flag().equals(AFTER) ? Link.Open.after(given.value()) : Link.Open.binding(given.value()));
            } catch (Failure e) {
                throw Failure.usage(given.flag().name() + ": " + e.sentence());
            }
        }
        return new Chain(links);
    }

    static Options addTo(Options options, Arguments arguments, boolean uploadsFile) {
        return !arguments.has(AFTER, BIND)
                ? options
                : read(arguments).into(uploadsFile ? options.with(Options.Name.VERBATIM, "") : options);
    }

    /** A URL that comes from another operation's reply has that one's kind. Null for any other. */
    static @Nullable String inheritedKind(Content content, Store store) {
        if (!Url.isPlaceholder(content.url())) {
            return null;
        }
        Link link = Chain.of(EnqueueOptions.check(content).options())
                .named(content.url())
                .orElseThrow();
        long parent = ((Link.Open) link).parent();
        return Queries.withId(store, parent).stream()
                .map(entry -> entry.operation().lane().kind())
                .findFirst()
                .orElseThrow(() -> Link.Open.noSuchParent(parent));
    }

    /** So that curl's patterns leave the braces of bound names alone. */
    static String escape(String url, Arguments arguments) {
        for (Arguments.Given binding : arguments.all(BIND)) {
            String name = binding.value().split("=", 2)[0];
            url = url.replace("{{" + name + "}}", "\\{\\{" + name + "\\}\\}");
        }
        return url;
    }
}
