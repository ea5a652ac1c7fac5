# For `promtool test rules`: a leader and a standby, which sees the leader's resizes as foreign.
rule_files: [../../../charts/oci-autoscaler-provider/files/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: oci_autoscaler_pool_outside_resizes_total{pod="leader", pool="p", name="web"}
        values: 0x20 1x10
      - series: oci_autoscaler_pool_outside_resizes_total{pod="standby", pool="p", name="web"}
        values: 0+1x31
      - series: oci_autoscaler_pool_loaded{pod="leader", pool="q"}
        values: 0x31
      - series: oci_autoscaler_pool_loaded{pod="standby", pool="q"}
        values: 1x31
      - series: oci_autoscaler_credential_expiry_timestamp_seconds
        values: 900x31
    alert_rule_test:
      - {eval_time: 19m, alertname: OciAutoscalerResizedBySomeoneElse}
      - eval_time: 25m
        alertname: OciAutoscalerResizedBySomeoneElse
        exp_alerts:
          - exp_labels: {severity: info, pool: p, name: web}
            exp_annotations: {summary: "Something else, such as Terraform, resized web"}
      - eval_time: 11m
        alertname: OciAutoscalerPoolUnreadable
        exp_alerts:
          - exp_labels: {severity: warning, pool: q}
            exp_annotations: {summary: q cannot be read or was deleted}
      # A token is renewed five minutes before it expires.
      - {eval_time: 11m, alertname: OciAutoscalerCredentialExpiring}
      - eval_time: 18m
        alertname: OciAutoscalerCredentialExpiring
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: The OCI token is not being renewed}
  - interval: 1m
    input_series:
      - series: oci_autoscaler_pool_outdated_machines{pod="leader", pool="p", name="web"}
        values: 3x40
      - series: oci_autoscaler_pool_template_differences{pod="leader", pool="p", name="web"}
        values: 1x40
    alert_rule_test:
      - eval_time: 16m
        alertname: OciAutoscalerMachinesOutdated
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, name: web}
            exp_annotations: {summary: web has machines from before it last changed; run check}
      - {eval_time: 16m, alertname: OciAutoscalerTemplateDiffers}
      - eval_time: 31m
        alertname: OciAutoscalerTemplateDiffers
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, name: web}
            exp_annotations: {summary: The template of web is not as its Nodes are; run check}
  - interval: 1m
    input_series:
      - series: oci_autoscaler_pool_write_failing{pod="leader", pool="p", name="web", change="resize"}
        values: 0 1 1 0 1x10
      - series: oci_autoscaler_pool_write_failing{pod="standby", pool="p", name="web", change="resize"}
        values: 0x14
    alert_rule_test:
      - {eval_time: 7m, alertname: OciAutoscalerWritesFailing}
      - eval_time: 10m
        alertname: OciAutoscalerWritesFailing
        exp_alerts:
          - exp_labels: {severity: critical, pool: p, name: web, change: resize}
            exp_annotations: {summary: "OCI did not take the last resize in web; run status, and compare with policy"}
  - interval: 1m
    input_series:
      - series: oci_autoscaler_pool_headroom{pool="p", name="web", kind="quota", limit="gpu-a10-count", domain="AD-1"}
        # Too few for a pool that grows all at once.
        values: 1x20
      - {series: 'oci_autoscaler_pool_target_size{pool="p"}', values: 2x20}
      - {series: 'oci_autoscaler_pool_reachable_size{pool="p"}', values: 2x20}
      - {series: 'oci_autoscaler_pool_max_size{pool="p"}', values: 5x20}
      # This one is at its own maximum, so a higher limit would not help.
      - series: oci_autoscaler_pool_headroom{pool="q", name="full", kind="quota", limit="gpu-a10-count", domain="AD-1"}
        values: 0x20
      - {series: 'oci_autoscaler_pool_target_size{pool="q"}', values: 5x20}
      - {series: 'oci_autoscaler_pool_reachable_size{pool="q"}', values: 5x20}
      - {series: 'oci_autoscaler_pool_max_size{pool="q"}', values: 5x20}
    alert_rule_test:
      - eval_time: 16m
        alertname: OciAutoscalerLimitReached
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, name: web, kind: quota, limit: gpu-a10-count, domain: AD-1}
            exp_annotations: {summary: "web cannot grow: the quota gpu-a10-count has no room"}
  - interval: 1m
    input_series:
      - {series: 'oci_autoscaler_expander_bypassed{namespace="unasked"}', values: 0x4 1x15}
      - {series: 'oci_autoscaler_expander_bypassed{namespace="asked-again"}', values: 0x4 1x2 0x13}
    alert_rule_test:
      - eval_time: 15m
        alertname: OciAutoscalerExpanderNeverAsked
        exp_alerts:
          - exp_labels: {severity: warning, namespace: unasked}
            exp_annotations:
              summary: "Pools grow and the expander is not asked; check the autoscaler's --expander and --grpc-expander-*"
  - interval: 1m
    input_series:
      - {series: 'oci_autoscaler_family_size{family="full"}', values: 5x70}
      - {series: 'oci_autoscaler_family_max_size{family="full"}', values: 5x70}
      - {series: 'oci_autoscaler_family_failing{family="full"}', values: 0x70}
      - {series: 'oci_autoscaler_family_size{family="broken"}', values: 1x70}
      - {series: 'oci_autoscaler_family_max_size{family="broken"}', values: 5x70}
      - {series: 'oci_autoscaler_family_failing{family="broken"}', values: 1x70}
    alert_rule_test:
      - eval_time: 61m
        alertname: OciAutoscalerFamilyAtMaximum
        exp_alerts:
          - exp_labels: {severity: info, family: full}
            exp_annotations: {summary: "The family full cannot grow further"}
      - eval_time: 16m
        alertname: OciAutoscalerFamilyFailing
        exp_alerts:
          - exp_labels: {severity: warning, family: broken}
            exp_annotations: {summary: "The base of the family broken cannot be read or copied; run check"}
  - interval: 1m
    input_series:
      - series: oci_autoscaler_rpc_calls_total{method="NodeGroupDeleteNodes", code="FAILED_PRECONDITION"}
        values: 0 1x40 1+6x30
    alert_rule_test:
      - {eval_time: 22m, alertname: OciAutoscalerDeletionsRefused}
      - eval_time: 65m
        alertname: OciAutoscalerDeletionsRefused
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A machine that the autoscaler wants gone is kept, and billed; run status MachineKept"}
  - interval: 1m
    input_series:
      - {series: 'oci_autoscaler_pool_unready_nodes{name="dead"}', values: 1x70}
      - {series: 'oci_autoscaler_pool_unready_nodes{name="rebooted"}', values: 0x55 1x5 0x10}
      - {series: 'oci_autoscaler_pool_faulty_nodes{name="gpu"}', values: 1x70}
      - {series: 'oci_autoscaler_pool_unregistered_machines{name="lost"}', values: 0x45 1x2 0x23}
      - {series: 'oci_autoscaler_pool_retired_nodes{name="old"}', values: 2x70}
      - {series: 'oci_autoscaler_pool_retired_nodes{name="present"}', values: 0x70}
    alert_rule_test:
      - eval_time: 61m
        alertname: OciAutoscalerNodesNotReady
        exp_alerts:
          - exp_labels: {severity: warning, name: dead}
            exp_annotations:
              summary: "dead has Nodes that are NotReady; run status"
      - eval_time: 61m
        alertname: OciAutoscalerNodesFaulty
        exp_alerts:
          - exp_labels: {severity: warning, name: gpu}
            exp_annotations:
              summary: "gpu has Nodes that are short of GPUs or other devices; run status"
      - eval_time: 61m
        alertname: OciAutoscalerMachinesNeverJoin
        exp_alerts:
          - exp_labels: {severity: warning, name: lost}
            exp_annotations:
              summary: "A machine of lost has not joined the cluster in time; run check"
      - eval_time: 61m
        alertname: OciAutoscalerRetiredPoolHasNodes
        exp_alerts:
          - exp_labels: {severity: warning, name: old}
            exp_annotations:
              summary: "The retired pool old still has nodes; drain them"
