/**
 * The key {@code follow}: each line of a file that grows becomes one operation, exactly once. A file's
 * {@link outbox.follow.Bookmark} moves in the commit that stores its lines, and the file is synced before that commit,
 * so a power cut cannot take back what was stored.
 *
 * <p><b>A file is the one that was being read if it still holds the bytes that were read</b>, judged by the first and
 * the last 4 KiB of them. Names and inodes only choose among several files that do. A file that no bookmark claims is
 * new, and is read from its start. So a bookmark that is lost repeats lines, and skips none.
 *
 * <p>The rule fails where a new file begins with all that was read of an old one, and nothing else tells them apart:
 * the old file is gone, or it held no more than those lines and the new file has its inode. Those lines are then taken
 * as read.
 *
 * <p>A look has three steps. {@code Survey} lists the files, {@code Matching} gives each its bookmark, and
 * {@code Reading} stores lines. {@code Follower} takes the steps for one kind. Within {@code Matching}, {@code Search}
 * finds a file that has changed, {@code Copies} and {@code Packing} tell which files repeat another, and {@code Losses}
 * words the gaps.
 */
@NullMarked
package outbox.follow;

import org.jspecify.annotations.NullMarked;
