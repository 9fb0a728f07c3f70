/** The trigger {@code timer://}: a message with no body, once or at intervals. */
@NullMarked
package io.pgreflex.source.timer;

import org.jspecify.annotations.NullMarked;
