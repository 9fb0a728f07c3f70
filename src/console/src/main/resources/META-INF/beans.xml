<!-- Its presence makes Quarkus find this jar's beans and resources in an application. -->
<beans xmlns="https://jakarta.ee/xml/ns/jakartaee"/>
