/**
 * Late data keeps its time. A line for InfluxDB that has no timestamp gets one as it is stored, so every attempt,
 * export and replay has the same bytes. Any request that leaves late says how old it is. Both rest on the device's
 * clock, and neither happens while that is plainly unset. Where a commit gives two readings of one series the same
 * time, it raises an event for the log.
 */
@NullMarked
package outbox.late;

import org.jspecify.annotations.NullMarked;
