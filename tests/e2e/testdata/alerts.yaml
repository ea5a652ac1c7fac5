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
