package outbox.spool;

import java.nio.file.Path;
import java.util.List;
import outbox.config.Endpoint;
import outbox.config.StoreConfig;
import outbox.config.Upload;
import outbox.intake.EnqueueOptions;
import outbox.intake.Moves;
import outbox.intake.NewOperation;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.MediaTypes;
import outbox.request.Options;
import outbox.request.Url;
import outbox.room.CapacityCheck;
import outbox.store.files.SourceFile;
import outbox.util.Failure;

/** Makes the operation that carries a file. */
record Drafts(String kind, NameTemplate as, Path root) {
    /** Throws a failure if the file could never be stored as things are. */
    NewOperation of(Moves.Move move, StoreConfig config) {
        SourceFile file = move.file();
        String name =
                as.fill(root.relativize(file.path()).toString(), file.modified().toInstant());
        Endpoint endpoint = config.of(kind).endpoint();
        boolean byTus = endpoint.uploadsBy(Upload.Protocol.TUS);
        String url = byTus ? "" : NameTemplate.toUrl(name);
        if (Url.hasDots(url)) {
            throw Failure.data("a server may take its name for a way out of the folder; rename it");
        }
        Options options =
                byTus || !endpoint.exec().isEmpty() ? Options.NONE.with(Options.Name.FILE_NAME, name) : Options.NONE;
        if (file.length() > Math.min(config.maxSize(), config.of(kind).quota().maxBytes())) {
            throw tooLarge();
        }
        Content content = new Content("PUT", url, typeOf(file, endpoint), options, file);
        NewOperation draft = EnqueueOptions.of(config, kind, "", content, null).draft(file);
        if (!CapacityCheck.fitsOnceDrained(draft.operation(), config)) {
            throw tooLarge();
        }
        return draft.moving(move).displacingNothing();
    }

    /** The header is not an implied one, since tus puts only a given type in its metadata. */
    private static Headers typeOf(SourceFile file, Endpoint endpoint) {
        if (endpoint.headers().keySet().stream().anyMatch(Header.CONTENT_TYPE::equalsIgnoreCase)) {
            return Headers.NONE;
        }
        return MediaTypes.ofName(file.path().toString())
                .map(type -> Headers.of(List.of(Header.of(Header.CONTENT_TYPE, type))))
                .orElse(Headers.NONE);
    }

    private static Failure tooLarge() {
        return Failure.data("it is too large for the max_size of its kind or of the store; raise that");
    }
}
