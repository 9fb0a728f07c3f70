/** The data that flows through the host: events, their rows, and their positions. */
@NullMarked
package io.pgreflex.event;

import org.jspecify.annotations.NullMarked;
