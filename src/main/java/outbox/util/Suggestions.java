package outbox.util;

import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;

/** Finds the word that was meant. */
public final class Suggestions {
    private Suggestions() {}

    /** The candidate that {@code word} begins, or else the one that it is fewest edits from; empty if none is near. */
    public static Optional<String> nearest(String word, Collection<String> candidates) {
        int letters = word.replace("-", "").length();
        return candidates.stream()
                .filter(candidate -> letters > 2 && candidate.startsWith(word))
                .findFirst()
                .or(() -> candidates.stream()
                        .min(Comparator.comparingInt(candidate -> edits(word, candidate)))
                        .filter(candidate -> edits(word, candidate) <= (letters + 1) / 3));
    }

    /** The end of a sentence about an unknown word; empty if nothing is near. */
    public static String hint(String word, Collection<String> candidates) {
        return nearest(word, candidates)
                .map(meant -> "; did you mean " + meant + "?")
                .orElse("");
    }

    /** Edit distance, where swapping two neighbours is one edit. */
    private static int edits(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int change = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
