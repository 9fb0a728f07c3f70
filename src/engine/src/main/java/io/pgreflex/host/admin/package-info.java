/** All that an operator can see and do, behind the facade {@link io.pgreflex.host.admin.Admin}. */
@NullMarked
package io.pgreflex.host.admin;

import org.jspecify.annotations.NullMarked;
