package io.pgreflex.web.api;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.definition.DefinitionCategory;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** Databases under a name, for sources and reactions to share. */
@Path(ApiSupport.ROOT + "/connections")
@Tag(name = "Connections")
public final class ConnectionsResource extends DefinitionResource {
  public ConnectionsResource(Admin admin) {
    super(admin, DefinitionCategory.CONNECTION);
  }
}
