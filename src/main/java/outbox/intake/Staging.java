package outbox.intake;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import outbox.body.Body;
import outbox.request.Content;
import outbox.store.files.BodyFiles;
import outbox.store.files.Folder;
import outbox.store.files.Reserve;
import outbox.store.files.ScratchFile;
import outbox.store.files.SourceFile;
import outbox.store.tables.Space;
import outbox.util.Failure;

/** Gets large bodies onto the store's disk before the transaction, so that no other process waits for that. */
final class Staging implements AutoCloseable {
    private final Folder folder;
    private final List<ScratchFile> made = new ArrayList<>();

    Staging(Folder folder) {
        this.folder = folder;
    }

    /** Returns them with each large body as a synced scratch file. */
    List<NewOperation> stage(List<NewOperation> drafts) {
        try {
            List<NewOperation> staged = new ArrayList<>(drafts.size());
            long need = 2 * Reserve.SIZE;
            for (NewOperation draft : drafts) {
                NewOperation ready = stage(draft);
                Content content = ready.operation().content();
                need += 2
                        * Space.needFor(
                                ready.operation().lane(),
                                content.body() instanceof ScratchFile ? content.withBody(null) : content);
                staged.add(ready);
            }
            makeWay(need);
            return staged;
        } catch (IOException e) {
            throw Folder.isLackOfRoom(e) ? diskFull() : folder.unusable(e);
        }
    }

    /** After the commit. */
    void makePrivate() {
        made.forEach(ScratchFile::makePrivate);
    }

    @Override
    public void close() {
        made.forEach(ScratchFile::close);
    }

    @SuppressWarnings("ReferenceEquality")
    private NewOperation stage(NewOperation draft) throws IOException {
        Content content = draft.operation().content();
        Body body = content.body();
        if (body instanceof SourceFile small && body.length() <= BodyFiles.INLINE_BYTES) {
            Body read = Body.of(small.bytes());
            small.checkUnchanged();
            return draft.with(content.withBody(read));
        }
        if (body == null || body.length() <= BodyFiles.INLINE_BYTES) {
            return draft;
        }
        ScratchFile file = body instanceof ScratchFile given
                ? given
                : body == draft.moved() ? linkOrCopy((SourceFile) body) : copy(body);
        file.sync();
        file.checksum();
        return file == body ? draft : draft.with(content.withBody(file));
    }

    private ScratchFile linkOrCopy(SourceFile source) throws IOException {
        ScratchFile linked = ScratchFile.linkTo(source, folder);
        if (linked == null) {
            return copy(source);
        }
        made.add(linked);
        return linked;
    }

    private ScratchFile copy(Body body) throws IOException {
        folder.create();
        ScratchFile.sweep(folder);
        if (!makeWay(body.length() + Reserve.SIZE - folder.size(Reserve.FILE))) {
            throw diskFull();
        }
        ScratchFile file = new ScratchFile(folder);
        made.add(file);
        body.writeTo(file.out());
        return file;
    }

    /**
     * A file that a transaction lets go of frees the disk only after the commit. Says whether there is that much room.
     */
    private boolean makeWay(long bytes) {
        while (folder.freeBytes() < bytes) {
            if (!folder.giveWay()) {
                return false;
            }
        }
        return true;
    }

    private Failure diskFull() {
        return new Failure(
                Failure.Type.FULL,
                "the disk of " + folder.path() + " is too full for the body, so it was not stored; free some space");
    }
}
