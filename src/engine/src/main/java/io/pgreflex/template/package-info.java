/**
 * Templates in Handlebars' spelling, and the routes that choose one for an event. A template is cut
 * into parts once; Qute runs its sections, and a template that has none is just its parts in order.
 */
@NullMarked
package io.pgreflex.template;

import org.jspecify.annotations.NullMarked;
