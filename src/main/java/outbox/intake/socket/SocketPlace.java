package outbox.intake.socket;

import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFilePermissions;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.util.Failure;

/**
 * Where a socket listens, and who may use it.
 *
 * @param group may add operations too; null for the store's owner alone
 */
public record SocketPlace(Path path, @Nullable GroupPrincipal group) {

    public static SocketPlace in(Folder store) {
        return new SocketPlace(store.resolve("outbox.sock"), null);
    }

    /** By name or by number. */
    public static GroupPrincipal group(String name) {
        try {
            return FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByGroupName(name);
        } catch (IOException e) {
            throw Failure.data("there is no group " + name);
        }
    }

    /** It is made in a private directory, so that it has its mode before anyone can reach it. */
    ServerSocketChannel bind() throws IOException {
        checkFree();
        if (!Files.isDirectory(path.resolveSibling("."))) {
            throw new IOException("its directory does not exist");
        }
        String name = String.valueOf(path.getFileName());
        // No longer than the final path, which is what the system's limit is checked against.
        Path nursery = path.resolveSibling(name.substring(0, Math.max(1, name.length() - 3)) + "~");
        Path unready = nursery.resolve("s");
        if (Files.isDirectory(nursery, LinkOption.NOFOLLOW_LINKS) && isSocket(unready)) {
            Files.delete(unready);
        }
        if (Files.isDirectory(nursery, LinkOption.NOFOLLOW_LINKS) || isSocket(nursery)) {
            Files.delete(nursery);
        }
        Files.createDirectory(
                nursery, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            server.bind(UnixDomainSocketAddress.of(unready), Listener.BACKLOG);
            Files.setPosixFilePermissions(
                    unready, PosixFilePermissions.fromString(group == null ? "rw-------" : "rw-rw----"));
            if (group != null) {
                giveToGroup(unready, group);
            }
            // This also replaces a socket that a killed runner left.
            Files.move(unready, path, StandardCopyOption.ATOMIC_MOVE);
            return server;
        } catch (IOException e) {
            server.close();
            throw e;
        } finally {
            Files.deleteIfExists(unready);
            Files.delete(nursery);
        }
    }

    private static void giveToGroup(Path socket, GroupPrincipal group) throws IOException {
        try {
            Files.setAttribute(socket, "posix:group", group);
        } catch (FileSystemException e) {
            throw new IOException("only a member of the group " + group.getName() + " can give it a socket", e);
        }
    }

    private void checkFree() throws IOException {
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        if (!isSocket(path)) {
            throw new IOException("something that is no socket is in the way");
        }
        try {
            SocketChannel.open(UnixDomainSocketAddress.of(path)).close();
        } catch (ConnectException leftOver) {
            return;
        }
        throw new IOException("another process listens there");
    }

    private static boolean isSocket(Path file) throws IOException {
        return Files.exists(file, LinkOption.NOFOLLOW_LINKS)
                && ((Integer) Files.getAttribute(file, "unix:mode", LinkOption.NOFOLLOW_LINKS) & 0xf000) == 0xc000;
    }
}
