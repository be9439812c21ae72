package outbox.report;

import java.time.Duration;

/** The key {@code report}: the kind that carries reports, and how often one is made. */
record ReportSetting(String kind, Duration every) {}
