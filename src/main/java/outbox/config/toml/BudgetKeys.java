package outbox.config.toml;

import java.util.List;
import outbox.config.Budget;

/** The key {@code budget}, of a kind or of the whole store. */
public final class BudgetKeys {
    private static final Key<Budget> BUDGET = Key.of("budget", Syntax.parsedBy(Budget::parse));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(BUDGET), List.of(BUDGET));

    private BudgetKeys() {}
}
