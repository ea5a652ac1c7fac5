# Any replica may be the leader, so a rule takes the worst. Only a resize must be foreign to all,
# since a standby sees the leader's as someone else's.
groups:
  - name: oci-autoscaler-provider
    rules:
      - alert: OciAutoscalerAbsent
        expr: absent(oci_autoscaler_ready)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "No provider is reporting metrics"
      - alert: OciAutoscalerNotReady
        expr: min by (namespace) (oci_autoscaler_ready) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The provider has not read its pools from OCI; see /status"
      - alert: OciAutoscalerPoolUnreadable
        expr: min by (namespace, pool) (oci_autoscaler_pool_loaded) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pool }} cannot be read or was deleted"
      - alert: OciAutoscalerListingFailing
        expr: max by (namespace, kind, compartment) (oci_autoscaler_listing_failing) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Pools in {{ $labels.compartment }} cannot be listed or discovered; run check"
      - alert: OciAutoscalerDataStale
        expr: max by (namespace, pool, name) (oci_autoscaler_pool_data_age_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "OCI has not confirmed the state of {{ $labels.name }} for minutes"
      - alert: OciAutoscalerLaunchesFailing
        expr: max by (namespace, pool, name) (increase(oci_autoscaler_pool_starvations_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Launches in {{ $labels.name }} have failed; /status or the log has the reason"
      - alert: OciAutoscalerReplacementBlocked
        expr: max by (namespace, reason) (oci_autoscaler_replacement_nodes{state="blocked", reason!="cheaper"}) > 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "Some {{ $labels.reason }} nodes cannot be replaced; the status command says what keeps them"
      - alert: OciAutoscalerWritesOwed
        expr: max by (namespace, pool, name) (oci_autoscaler_pool_owed_requests) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "OCI keeps putting off changes to {{ $labels.name }}"
      - alert: OciAutoscalerWritesFailing
        expr: max by (namespace, pool, name, change) (oci_autoscaler_pool_write_failing) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "OCI did not take the last {{ $labels.change }} in {{ $labels.name }}; run status, and compare with policy"
      - alert: OciAutoscalerDeletionsRefused
        expr: sum by (namespace) (increase(oci_autoscaler_rpc_calls_total{method="NodeGroupDeleteNodes",code="FAILED_PRECONDITION"}[10m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: "A machine that the autoscaler wants gone is kept, and billed; run status MachineKept"
      - alert: OciAutoscalerPoolAtMaximum
        expr: max by (namespace, pool, name) (oci_autoscaler_pool_target_size >= oci_autoscaler_pool_max_size > 0)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.name }} cannot grow further"
      - alert: OciAutoscalerFamilyAtMaximum
        expr: max by (namespace, family) (oci_autoscaler_family_size >= oci_autoscaler_family_max_size > 0)
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "The family {{ $labels.family }} cannot grow further"
      - alert: OciAutoscalerFamilyFailing
        expr: min by (namespace, family) (oci_autoscaler_family_failing) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The base of the family {{ $labels.family }} cannot be read or copied; run check"
      - alert: OciAutoscalerLimitReached
        expr: |
          max by (namespace, pool, name, kind, limit, domain) (oci_autoscaler_pool_headroom)
            and on (namespace, pool) (oci_autoscaler_pool_reachable_size <= oci_autoscaler_pool_target_size)
            and on (namespace, pool) (oci_autoscaler_pool_target_size < oci_autoscaler_pool_max_size)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} cannot grow: the {{ $labels.kind }} {{ $labels.limit }} has no room"
      - alert: OciAutoscalerExpanderNeverAsked
        expr: max by (namespace) (oci_autoscaler_expander_bypassed) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Pools grow and the expander is not asked; check the autoscaler's --expander and --grpc-expander-*"
      - alert: OciAutoscalerResizedBySomeoneElse
        expr: min by (namespace, pool, name) (increase(oci_autoscaler_pool_outside_resizes_total[15m])) > 0
        labels: {severity: info}
        annotations:
          summary: "Something else, such as Terraform, resized {{ $labels.name }}"
      - alert: OciAutoscalerMachinesOutdated
        expr: max by (namespace, pool, name) (oci_autoscaler_pool_outdated_machines) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has machines from before it last changed; run check"
      - alert: OciAutoscalerNodesNotReady
        expr: max by (namespace, pool, name) (oci_autoscaler_pool_unready_nodes) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has Nodes that are NotReady; run status"
      - alert: OciAutoscalerNodesFaulty
        expr: max by (namespace, pool, name) (oci_autoscaler_pool_faulty_nodes) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has Nodes that are short of GPUs or other devices; run status"
      # The autoscaler soon deletes such a machine, and buys the next.
      - alert: OciAutoscalerMachinesNeverJoin
        expr: max by (namespace, pool, name) (max_over_time(oci_autoscaler_pool_unregistered_machines[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A machine of {{ $labels.name }} has not joined the cluster in time; run check"
      - alert: OciAutoscalerRetiredPoolHasNodes
        expr: max by (namespace, pool, name) (oci_autoscaler_pool_retired_nodes) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The retired pool {{ $labels.name }} still has nodes; drain them"
      - alert: OciAutoscalerTemplateDiffers
        expr: max by (namespace, pool, name) (oci_autoscaler_pool_template_differences) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The template of {{ $labels.name }} is not as its Nodes are; run check"
      - alert: OciAutoscalerCredentialExpiring
        expr: oci_autoscaler_credential_expiry_timestamp_seconds - time() < 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The OCI token is not being renewed"
      - alert: OciAutoscalerCertificateExpiring
        expr: oci_autoscaler_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.certificate }} certificate expires within two weeks"
      - alert: OciAutoscalerConfigRefused
        expr: max by (namespace) (oci_autoscaler_config_reload_failing) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A change to the settings was refused; the previous ones are in force"
